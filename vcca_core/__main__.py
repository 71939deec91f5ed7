"""`python -m vcca_core` is the `vcca` command, in the form that `torchrun -m` needs."""

from vcca_core.cli import app

app(prog_name="vcca")
