"""A package for Argos Translate and LibreTranslate: a zip of one folder, with a CTranslate2 model in it."""

import json
import shutil
import tempfile
from pathlib import Path

from tandem_mt.corpus.languages import language_name
from tandem_mt.jobs.export import ctranslate2
from tandem_mt.model.folder import ModelFolder

SUFFIX = ".argosmodel"
USAGE = """
```python
from argostranslate import package, translate

package.install_from_path("{source}_{target}.argosmodel")
print(translate.translate("One sentence.", "{source}", "{target}"))
```
"""


def write(folder: ModelFolder, to: int, out: Path, precision: str, card: str) -> None:
    source, target = (folder.blueprint.description.languages[i] for i in (1 - to, to))
    metadata = {
        "package_version": "1.0",
        "argos_version": "1.9.0",
        "from_code": source,
        "from_name": language_name(source),
        "to_code": target,
        "to_name": language_name(target),
    }
    # Argos unpacks over any package of the same folder name, so each model has its own.
    name = f"tandem-{source}_{target}-{folder.digest()[:8]}"
    with tempfile.TemporaryDirectory() as scratch:
        ctranslate2.write(folder, to, Path(scratch) / name, precision, card, model_in="model")
        (Path(scratch) / name / "metadata.json").write_text(json.dumps(metadata, indent=2))
        Path(shutil.make_archive(str(out), "zip", scratch, name)).rename(out)


def log_probabilities(exported: Path, sources: list[str], outputs: list[list[str]]) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(exported, scratch, "zip")
        (package,) = Path(scratch).iterdir()
        return ctranslate2.log_probabilities(package, sources, outputs, model_in="model")
