"""Weka's J48 as an oracle, and its ARFF files as attributes."""

import io
import re
import subprocess
from pathlib import Path

import numpy as np
from scipy.io import arff

from mtscore.selection.attributes import Attribute

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")


def read_arff(path):
    """The arguments of `train_tree`. The last attribute is the class."""
    rows, header = arff.loadarff(io.StringIO(re.sub(r", +", ",", path.read_text())))
    attributes = {}
    for name in header.names():
        kind, names = header[name]
        if kind == "nominal":
            names = tuple(value.strip(" '") for value in names)
            places = {value: place for place, value in enumerate(names)} | {"?": np.nan}
            values = [places[value.decode().strip(" '")] for value in rows[name]]
            attributes[name.strip("'")] = Attribute(np.array(values, float), names)
        else:
            attributes[name.strip("'")] = Attribute(rows[name].astype(float))
    labels, classes = attributes.popitem()[1]
    return attributes, labels.astype(np.int64), classes


def write_arff(path, attributes, labels, classes):
    lines, columns = ["@relation cases"], []
    for name, (values, names) in (attributes | {"class": Attribute(labels, classes)}).items():
        lines.append(f"@attribute {name} {'{' + ','.join(names) + '}' if names else 'numeric'}")
        columns.append(["?" if np.isnan(v) else names[int(v)] if names else repr(v) for v in values.tolist()])
    path.write_text("\n".join([*lines, "@data", *map(",".join, zip(*columns, strict=True)), ""]))
    return path


def run_j48(path):
    """What it prints: the tree, the time that building took, and the results on the training cases."""
    command = ["java", "-Xmx2g", "-cp", JAR, "weka.classifiers.trees.J48", "-t", path, "-no-cv"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def j48_branches(printed):
    """In the order printed: each branch's depth and test, and for a leaf its class and its cases."""
    lines = printed.partition("------------------\n")[2].partition("Number of Leaves")[0].strip().splitlines()
    pattern = r"((?:\|   )*)(.+?) (<=|>|=) (.+?)(?:: (.+) \(([\d.]+)(?:/[\d.]+)?\))?"
    return [
        (len(bars) // 4, name, sign, value if sign == "=" else float(value), leaf, cases and float(cases))
        for bars, name, sign, value, leaf, cases in (re.fullmatch(pattern, line).groups() for line in lines)
    ]


def our_branches(tree, position=0, depth=0):
    """In the form of `j48_branches`."""
    node = tree.nodes[position]
    tests = [("=", value) for value in node.values] or [("<=", node.threshold), (">", node.threshold)]
    for branch, test in zip(node.branches, tests, strict=True):
        rule = tree.rules.get(branch)
        yield depth, node.attribute, *test, rule and rule.outcome, rule and rule.cases
        if not rule:
            yield from our_branches(tree, branch, depth + 1)
