import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from tiny import SMALL, TEST_PAIRS, TRAIN_PAIRS, small_options, write_pairs

import tandem_mt
from tandem_mt.cli.arguments import build_parser
from tandem_mt.training.recipe import BUILT_IN, _known_keys, read_recipe

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def test_every_command_in_the_docs_parses():
    commands = re.findall(r"^tandem (.*)", "\n".join(PAGES.values()).replace("\\\n", ""), re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        words = shlex.split(re.sub(r" [<>] \S+| \[.*?\]", "", command), comments=True)
        assert build_parser().parse_args(words).command == words[0]


def test_every_option_is_in_the_reference():
    (commands,) = (action.choices for action in build_parser()._actions if action.dest == "command")
    sections = dict(re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", PAGES["commands.md"], re.MULTILINE | re.DOTALL))
    assert sections.keys() == commands.keys()
    for name, command in commands.items():
        options = {action.option_strings[-1] for action in command._actions if action.option_strings} - {"--help"}
        assert set(re.findall(r"^\| `(?:-\w, )?(--[\w-]+)", sections[name], re.MULTILINE)) == options


def test_the_example_of_a_new_method_trains_and_is_compared(tmp_path, monkeypatch, pair_files, trained, tandem):
    monkeypatch.chdir(tmp_path)
    for name, code in re.findall(r"```\w+\n# (\w+\.\w+)\n(.*?)```", PAGES["recipes.md"], re.DOTALL):
        Path(name).write_text(code)
    options = "--recipe", "mine.toml", "--steps", 30, *small_options()
    assert tandem("train", "de", "en", "--parallel", *pair_files, "--out", "mine", *options)[0] == 0
    test = write_pairs(tmp_path, TEST_PAIRS, "test")
    _, out, _ = tandem("evaluate", trained.folder.path, "mine", "--parallel", *test, "--json")
    assert json.loads(out)["systems"][1]["bleu_p"] < 0.05

    # Whoever gets the model needs no such file, and opening it runs none.
    Path("both_masks.py").write_text("raise SystemExit(9)")
    assert subprocess.run([sys.executable, "-m", "tandem_mt", "report", "mine"], check=False).returncode == 0


def test_every_python_name_is_in_the_reference_and_known_to_editors():
    stub = Path(tandem_mt.__file__).with_suffix(".pyi").read_text()
    assert set(re.findall(r" as (\w+)$", stub, re.MULTILINE)) == set(tandem_mt.__all__)
    assert set(re.findall(r"^\| `(\w+)\(", PAGES["python.md"], re.MULTILINE)) == set(tandem_mt.__all__) - {"UserError"}


def test_every_setting_is_in_the_reference():
    keys = {key.split(".")[-1] for name in BUILT_IN for key in _known_keys(read_recipe(name, {}))}
    assert {key for key in keys - {"stages"} if f"`{key}`" not in PAGES["recipes.md"]} == set()


def test_the_guide_to_the_papers_names_code_that_exists():
    cells = re.findall(r"\| `(\w+/[\w/.-]+)`: ([^|;]*)", PAGES["methods.md"])
    assert len(cells) > 10
    for path, names in cells:
        source = (ROOT / "src" / "tandem_mt" / path).read_text(encoding="utf-8")
        name = re.match(r"`([\w.]+)`", names)[1].split(".")[-1]
        assert re.search(rf"(def|class) {name}\b", source), (path, name)


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path, TRAIN_PAIRS)
    write_pairs(tmp_path, TEST_PAIRS, "test")
    (example,) = re.findall(r"```python\n(.*?)```", PAGES["python.md"], re.DOTALL)
    exec(example.replace('time="10m"', f"steps=200, settings={SMALL['transformer']}"), {})
    output = capsys.readouterr().out.splitlines()
    assert "hound" in output[0]
    assert float(output[1]) == pytest.approx(100, abs=30)
    assert len(Path("translated.en").read_text().splitlines()) == len(TEST_PAIRS)
    assert (tmp_path / "exported" / "model.bin").exists()
