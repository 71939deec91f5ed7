"""The objectives against `torch.distributions` and against a model that can be solved exactly."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.distributions import Bernoulli, MultivariateNormal, Normal, kl_divergence

from vcca_core.models.distributions import Posterior
from vcca_core.models.networks.warps import warp
from vcca_core.models.orthogonality import orthogonality_score
from vcca_core.models.settings import ViewShape
from vcca_core.models.vcca.settings import VCCASettings
from vcca_core.models.vcca_cross.settings import CrossSettings

SHAPES = ViewShape(columns=5, unit_interval=True), ViewShape(columns=4, unit_interval=True)


def small(**changes):
    torch.manual_seed(0)
    options = {"n_components": 3, "n_private": 2, "hidden": (8,), "dropout": 0}
    options |= {"likelihoods": ("bernoulli", "gaussian"), **changes}
    return VCCASettings(**options).build(SHAPES).double()


def batch():
    generator = torch.Generator().manual_seed(1)
    return [torch.rand(7, s.columns, generator=generator, dtype=torch.float64) for s in SHAPES]


@pytest.fixture
def noise(monkeypatch):
    """Noise that depends only on its shape, so that two computations can share it."""

    def draw(*shape):
        return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).double()

    monkeypatch.setattr(Posterior, "sample", lambda q, n: q.at(draw(n, *q.mean.shape)))
    return draw


def reference_bound(model, source, data, noise):
    """Equation 10, or 3, straight from the networks' outputs."""
    options = model.settings

    def infer(encoder, values):
        mean, log_var = encoder(values).chunk(2, -1)
        q = Normal(mean, (log_var / 2).exp())
        sample = q.mean + q.stddev * noise(options.n_samples, *mean.shape)
        return sample, kl_divergence(q, Normal(0.0, 1.0)).sum(-1).mean()

    z, kl = infer(model.shared_encoders[source], data[source])
    bound = -kl
    for index, view in enumerate("xy"):
        latents = z
        if options.n_private:
            h, kl = infer(model.private_encoders[view], data[view])
            latents, bound = torch.cat([z, h], -1), bound - kl
        outputs = model.decoders[view].network(latents)
        if options.likelihoods[index] == "bernoulli":
            p = Bernoulli(logits=outputs, validate_args=False)
        elif options.stds[index]:
            p = Normal(outputs.sigmoid(), options.stds[index])
        else:
            mean, log_var = outputs.chunk(2, -1)
            p = Normal(mean.sigmoid(), (log_var.exp() + options.min_std**2).sqrt())
        bound = bound + options.view_weights[index] * p.log_prob(data[view]).sum(-1).mean()
    return bound


@pytest.mark.parametrize("n_private", [0, 2])
@pytest.mark.parametrize("mu", [1, 0.8, 0])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"n_samples": 3, "view_weights": (0.5, 20)},
        {"likelihoods": ("gaussian", "gaussian"), "stds": (1.0, 0.1)},
        {"likelihoods": ("gaussian", "bernoulli")},
    ],
)
def test_each_bound_matches_torch_distributions(noise, n_private, mu, changes):
    model, (x, y) = small(n_private=n_private, mu=mu, **changes), batch()
    weights = {"x": mu, "y": 1 - mu}
    expected = sum(
        weight * reference_bound(model, source, {"x": x, "y": y}, noise)
        for source, weight in weights.items()
        if weight
    )
    assert -model(x, y).terms["loss"].item() == pytest.approx(expected.item(), rel=1e-9)


@pytest.mark.parametrize(
    ("warm_up", "progress", "weight"), [(0.5, 0.1, 0.2), (0.5, 0.7, 1), (0, 0, 1)]
)
def test_the_warm_up_weighs_only_the_kl_terms(noise, warm_up, progress, weight):
    terms = small(warm_up=warm_up)(*batch(), progress).terms
    kl = terms["kl_z"] + terms["kl_h_x"] + terms["kl_h_y"]
    expected = weight * kl - terms["log_p_x"] - terms["log_p_y"]
    assert terms["loss"].item() == pytest.approx(expected.item())


@pytest.mark.parametrize(("weight", "paid"), [(0, True), (3, False)])
def test_with_cross_prediction_z_is_not_paid_for_its_own_view(noise, weight, paid):
    model = small(cross_prediction=weight)
    terms, plain = model(*batch()).terms, small()(*batch()).terms
    added = -weight * terms["cross_log_p"].item() if weight else 0
    assert (terms["loss"] - plain["loss"]).item() == pytest.approx(added)
    terms["log_p_x"].backward()
    assert (model.shared_encoders["x"].layers[0].weight.grad is not None) == paid


@pytest.mark.parametrize("hidden", [(8,), (8, 8, 8)])
def test_the_initialisation_alone_picks_the_starting_weights(hidden):
    x, y = batch()
    models = {name: small(hidden=hidden, initialisation=name) for name in ("torch", "he", "narrow")}
    for model in models.values():
        model.start_from(x, y)
    torch.testing.assert_close(models["torch"].state_dict(), small(hidden=hidden).state_dict())
    for name, log_var, blank in (("he", 0, False), ("narrow", -3, True)):
        assert models[name].shared("x", x).log_var.mean().item() == pytest.approx(log_var, abs=0.2)
        assert (models[name].decoders["x"].network.layers[-1].weight == 0).all() == blank


def test_a_linear_models_bound_falls_short_by_the_kl_to_the_true_posterior(monkeypatch):
    torch.manual_seed(0)
    stds, d = (0.7, 0.4), 3
    options = VCCASettings(
        n_components=d, n_private=0, hidden=(), dropout=0, stds=stds, n_samples=2 * d
    )
    model = options.build((ViewShape(columns=5), ViewShape(columns=4))).double()
    x, y = batch()
    # The log-likelihood is quadratic in z, so these points give its expectation exactly.
    points = d**0.5 * torch.cat([torch.eye(d), -torch.eye(d)]).double()[:, None]
    monkeypatch.setattr(Posterior, "sample", lambda q, n: q.at(points))

    layers = [model.decoders[view].network.layers[0] for view in "xy"]
    w, b = torch.cat([a.weight for a in layers]), torch.cat([a.bias for a in layers])
    variances = torch.tensor([stds[0] ** 2] * 5 + [stds[1] ** 2] * 4, dtype=torch.float64)
    both = torch.cat([x, y], 1)
    exact = MultivariateNormal(b, w @ w.T + variances.diag()).log_prob(both).mean()
    covariance = (torch.eye(d) + w.T @ (w / variances[:, None])).inverse()
    posterior = MultivariateNormal((both - b) / variances @ w @ covariance, covariance)
    q = model.shared("x", x)
    gap = kl_divergence(MultivariateNormal(q.mean, q.log_var.exp().diag_embed()), posterior).mean()

    assert gap > 0.1
    assert -model(x, y).terms["loss"].item() == pytest.approx((exact - gap).item(), rel=1e-9)


def test_samples_have_the_posteriors_mean_and_variance():
    torch.manual_seed(0)
    samples = Posterior(torch.tensor([[2.0]]), torch.tensor([[9.0]]).log()).sample(40_000)
    assert (samples.mean().item(), samples.std().item()) == pytest.approx((2, 3), abs=0.05)


def test_the_penalty_adds_equation_15_for_both_views(noise):
    plain, penalised = small()(*batch()), small(orthogonality=7)(*batch())
    z, h_x, h_y = (plain.means[name] for name in ("z", "h_x", "h_y"))
    scores = [(h.T @ z).norm() ** 2 / (h.norm() ** 2 * z.norm() ** 2) for h in (h_x, h_y)]
    added = penalised.terms["loss"] - plain.terms["loss"]
    assert added.item() == pytest.approx(7 * sum(scores).item())


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 5), st.floats(0.01, 100))
def test_equation_15_ignores_scale_and_spans_0_to_1(seed, columns, scale):
    z, h = torch.randn(2, 20, columns, generator=torch.Generator().manual_seed(seed)).double()
    score = orthogonality_score(z, h).item()
    assert 0 <= score <= 1
    assert orthogonality_score(scale * z, h).item() == pytest.approx(score)
    assert orthogonality_score(z[:, :1], z[:, :1]).item() == pytest.approx(1)
    assert orthogonality_score(z, h - z @ torch.linalg.lstsq(z, h).solution).item() < 1e-20


@pytest.mark.parametrize(("z_from", "more"), [("both", set()), ("x", {"squared_error_y", "kl_z"})])
def test_in_vcca_cross_only_the_other_view_shapes_z(z_from, more):
    torch.manual_seed(0)
    shape = ViewShape(columns=64, unit_interval=True)
    model = CrossSettings(hidden=(8,), z_from=z_from).build((shape, shape))
    terms = model(torch.rand(8, 64), torch.rand(8, 64)).terms
    encoder = list(model.parts("x").z_encoder.parameters())

    def reaches_z(term):
        grads = torch.autograd.grad(term, encoder, allow_unused=True, retain_graph=True)
        return any(grad is not None and grad.any() for grad in grads)

    assert {name for name, term in terms.items() if reaches_z(term)} == {"mismatch", "loss"} | more


def test_an_even_field_of_displacements_is_a_shift():
    image, field = torch.rand(1, 3, 20, 10), torch.zeros(1, 2, 25)
    field[0, 1] = 1  # a tenth of the height
    shifted = warp(image, torch.zeros(1, 6), field.flatten(1))
    torch.testing.assert_close(shifted[..., :-2, :], image[..., 2:, :], atol=1e-4, rtol=0)


@pytest.mark.parametrize(("height", "width"), [(9, 9), (9, 15), (15, 9)])
def test_a_quarter_turn_keeps_distances_in_an_image_of_any_shape(height, width):
    image, pose = torch.zeros(1, 2, height, width), torch.zeros(1, 6)
    image[0, 1, height // 2, width // 2 + 3], pose[0, 0] = 1, torch.pi / 2
    turned = warp(image, pose)
    assert turned[0, 1, height // 2 - 3, width // 2].item() == pytest.approx(1, abs=1e-4)
    assert turned.sum().item() == pytest.approx(1, abs=1e-4)
