"""The paper's own figures, to set beside ours."""

# Table 1: the error of a linear SVM on noisy MNIST, by the name of our recipe for that row.
TABLE_1 = {
    "raw": 0.131,
    "cca": 0.191,
    "dcca": 0.029,
    "dccae": 0.022,
    "contrastive": 0.027,
    "mvae": 0.117,
    "vcca": 0.030,
    "vcca-private": 0.024,
    "vcca-full": 0.030,
    "vcca-private-full": 0.024,
}
