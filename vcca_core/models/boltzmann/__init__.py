"""The multimodal deep Boltzmann machine."""
