"""One folder a method, with its settings and its model. The rest is what they share."""
