"""Plugin metrics for a site, found through its folder without pip."""

_MODULE = """
from mtscore.plugins import Plugin

def gaps(outputs):
    return [abs(len(said) - len(source)) for said, source in zip(outputs.hypotheses, outputs.sources)]

GAP = Plugin(lambda: gaps, higher_is_better=False, needs_references=False, needs_source=True)
"""


def plug_in(site):
    """`gap` is how many characters an output is from its source. `absent` cannot be imported."""
    site.write("plugged.py", _MODULE.encode())
    site.write("plugged-1.dist-info/METADATA", ["Name: plugged", "Version: 1"])
    site.write("plugged-1.dist-info/entry_points.txt", ["[mtscore.metrics]", "gap = plugged:GAP", "absent = nowhere:X"])
    site.variables["PYTHONPATH"] = str(site.folder)
