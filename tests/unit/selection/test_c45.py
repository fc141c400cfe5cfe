import re

import numpy as np
import pytest

from mtscore.selection.attributes import Attribute
from mtscore.selection.c45 import train_tree
from tests import weka

needs_weka = pytest.mark.skipif(not weka.JAR.exists(), reason="Weka is not installed")


def assert_equals_j48(path):
    attributes, labels, classes = weka.read_arff(path)
    tree, printed = train_tree(attributes, labels, classes), weka.run_j48(path)
    ours, theirs = list(weka.our_branches(tree)), weka.j48_branches(printed)
    assert [branch[:5] for branch in ours] == [branch[:5] for branch in theirs]
    assert [branch[5] for branch in ours] == pytest.approx([branch[5] for branch in theirs], abs=0.0051)
    correct = int((tree.classify(attributes, len(labels))[0] == labels).sum())
    assert correct == int(re.search(r"Correctly Classified Instances +(\d+)", printed)[1])
    return len(tree.rules), len(tree.nodes)


@needs_weka
@pytest.mark.parametrize(("name", "size"), [("iris", (5, 9)), ("diabetes", (20, 39)), ("glass", (30, 59))])
def test_numeric_trees_equal_j48s(name, size):
    assert assert_equals_j48(weka.EXAMPLES / f"{name}.arff") == size


@needs_weka
@pytest.mark.parametrize("name", ["vote", "labor", "soybean", "breast-cancer", "credit-g"])
def test_trees_with_nominal_and_missing_values_equal_j48s(name):
    assert_equals_j48(weka.EXAMPLES / f"{name}.arff")


@needs_weka
@pytest.mark.parametrize("seed", range(2))
def test_noisy_trees_with_gaps_in_every_attribute_equal_j48s(tmp_path, seed):
    random = np.random.default_rng(seed)
    length, ratio, pair = random.integers(1, 60, 900), random.normal(size=900).round(2), random.integers(4, size=900)
    labels = (length // 20 + (ratio > 0.3) * pair + (random.random(900) < 0.3)) % 3
    length, ratio, pair = (np.where(random.random(900) < 0.1, np.nan, values) for values in (length, ratio, pair))
    attributes = {"length": Attribute(length), "ratio": Attribute(ratio), "pair": Attribute(pair, tuple("abcde"))}
    assert assert_equals_j48(weka.write_arff(tmp_path / "cases.arff", attributes, labels, tuple("xyz")))[0] > 10


def test_an_unseen_value_is_decided_by_all_branches():
    languages = Attribute(np.array([0.0] * 10 + [1.0] * 30), ("en-de", "en-zh"))
    tree = train_tree({"language": languages}, languages.values.astype(int), ["bleu", "chrf"])
    assert list(map(str, tree.rules.values())) == ["language = en-de -> bleu", "language = en-zh -> chrf"]
    classes, leaves = tree.classify({"language": Attribute(np.array([0.0, 1.0]), ("en-cs", "en-de"))}, 2)
    assert classes.tolist() == [1, 0]
    assert [tree.rules[leaf].outcome for leaf in leaves] == ["chrf", "bleu"]


def test_without_any_known_value_the_majority_wins():
    tree = train_tree({"length": Attribute(np.full(9, np.nan))}, np.arange(9) % 2, ["a", "b"])
    assert list(map(str, tree.rules.values())) == ["always -> a"]
