import subprocess
import sys

import pytest

from mtscore.checks import Finding, InputChecks, Kind, stream
from tests.faulty_outputs import FAULTS, findings_for, read_set

SETS = ["ted-en-de", "wmt22-de-en", "wmt22-en-de", "wmt22-en-ru", "wmt22-en-zh", "wmt24-en-cs", "wmt24-en-zh"]


def one_system(folder):
    source, references, systems = read_set(folder)
    return next(iter(systems.values())), references[0], source


def places(findings):
    return [(each.kind, each.segment) for each in findings]


@pytest.fixture(scope="module")
def german(data):
    return one_system(data / "wmt22-en-de")


@pytest.mark.parametrize("name", SETS)
def test_real_systems_pass_with_each_reference_with_all_and_with_none(data, name):
    source, references, systems = read_set(data / name)
    for given in [*([each] for each in references), references, []]:
        checks = InputChecks(systems)
        checks.add(given, list(systems.values()), [source])
        assert checks.findings() == []


@pytest.mark.parametrize("name", ["wmt22-en-de", "wmt22-en-zh", "wmt24-en-cs", "wmt24-en-zh"])
def test_each_fault_is_found_near_its_start_and_nothing_else_is(data, name):
    output, reference, source = one_system(data / name)
    for fault, (kind, spoil) in FAULTS.items():
        for at in (0, 700):
            found = findings_for(spoil(output, at, source, reference), [reference], source)
            assert [each.kind for each in found] == [kind], (fault, at)
            assert found[0].segment == pytest.approx(at + 1, abs=3), (fault, at)


def test_findings_do_not_depend_on_the_batch_size_or_on_where_windows_end(german, monkeypatch):
    output, reference, source = german
    spoiled = [*output[:300], *output[301:400], "x", *output[400:900], *source[900:1200], *output[1200:1900]]
    spoiled += [""] * (len(output) - len(spoiled))
    expected = [(Kind.SHIFTED, 301), (Kind.COPY_OF_SOURCE, 901), (Kind.BLANK, 1901)]
    for characters in (1, 24_000, 37_000, 1_000_000):
        monkeypatch.setattr(stream, "_WINDOW_CHARACTERS", characters)
        for batch_size in (1, 7, 500, None):
            assert places(findings_for(spoiled, [reference], source, batch_size)) == expected


def test_a_shift_is_told_with_its_direction_and_its_first_cause(german):
    output, reference, _ = german
    twice = [*output[:100], *output[101:150], *output[151:], "", ""]
    assert findings_for(twice, [reference])[0].message(line=1234) == (
        "mine seems shifted against the reference from line 1,234: its text comes 1 line too early. "
        "Look there for a missing or extra line, in either."
    )
    late = findings_for(["system", "translation", *output[:-2]], [reference])
    assert late == [Finding("mine", Kind.SHIFTED, 1, "its text comes 2 lines too late")]


def test_a_shift_is_found_where_lengths_say_nothing(german):
    output, reference = ([line[:60].ljust(60) for line in lines] for lines in german[:2])
    assert places(findings_for([*output[:500], *output[501:], "x" * 60], [reference])) == [(Kind.SHIFTED, 501)]


def test_short_files_are_checked_too(german):
    output, reference, source = (lines[:10] for lines in german)
    assert places(findings_for([*output[1:], output[0]], [reference])) == [(Kind.SHIFTED, 1)]
    assert places(findings_for(reference, [reference])) == [(Kind.COPY_OF_REFERENCE, 1)]
    assert places(findings_for(source, [reference], source)) == [(Kind.COPY_OF_SOURCE, 1)]
    assert findings_for(reference[:1], [reference[:1]]) == findings_for([""], [[""]]) == []


def test_an_untranslated_file_is_in_another_script_if_there_is_no_source_to_tell(data):
    _, reference, source = one_system(data / "wmt22-en-ru")
    assert findings_for(source, [reference]) == [Finding("mine", Kind.OTHER_SCRIPT, 1, "Latin, not Cyrillic")]


def test_scattered_blank_lines_count_unless_the_reference_has_them(german):
    output, reference = (["" if at % 20 == 5 else line for at, line in enumerate(lines)] for lines in german[:2])
    assert places(findings_for(output, [german[1]])) == [(Kind.BLANK, 6)]
    assert findings_for(output, [reference]) == []
    assert findings_for(german[0], [[""] * len(output), german[1]]) == []


def test_a_reference_that_ends_early_is_found_unless_another_fills_in(german):
    output, reference, _ = german
    cut = [*reference[:1000], *[""] * (len(reference) - 1000)]
    assert places(findings_for(output, [cut])) == [(Kind.BLANK_REFERENCE, 1001)]
    assert places(findings_for(output[:5], [[""] * 5])) == [(Kind.BLANK_REFERENCE, 1)]
    assert findings_for(output, [cut, reference]) == []


def test_tokenized_text_passes_only_if_the_user_says_so_and_the_reference_is_too(german):
    output, reference = (FAULTS["tokenized"][1](lines, 0) for lines in german[:2])
    assert [each.kind for each in findings_for(output, [reference])] == [Kind.TOKENIZED]
    assert [each.kind for each in findings_for(output, [german[1]], pretokenized=True)] == [Kind.TOKENIZED]
    assert findings_for(output, [reference], pretokenized=True) == []


def test_a_poor_or_wordy_system_that_lines_up_passes(german):
    output, reference, _ = german
    assert findings_for([" ".join(line.split()[::3]) for line in output], [reference]) == []
    assert findings_for([f"Here is the translation: {line}" for line in output], [reference]) == []


def test_checking_loads_no_kernel():
    program = "import sys, mtscore.checks; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
