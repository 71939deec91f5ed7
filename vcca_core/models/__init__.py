"""The mathematics: one torch module a method, with its networks and likelihoods."""
