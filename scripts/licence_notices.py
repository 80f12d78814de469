"""Write the licence notices of the bundled JavaScript: `licence_notices.py NODE_MODULES`.

Run it after `npm install vega vega-lite vega-embed lodash.debounce`, whenever vl-convert bundles another Vega.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

NOTICES = Path(__file__).parents[1] / "src/segcompare/report/assets/vega.licences.txt"
BUNDLED = ("vega", "vega-lite", "vega-embed", "lodash.debounce")
NOT_IN_A_BROWSER = ("@types/", "yargs", "commander", "iconv-lite", "rw")


def with_dependencies(modules, names):
    found, pending = set(), list(names)
    while pending:
        name = pending.pop()
        if name not in found and not name.startswith(NOT_IN_A_BROWSER):
            found.add(name)
            pending += json.loads((modules / name / "package.json").read_text()).get("dependencies", {})
    return sorted(found)


modules = Path(sys.argv[1])
packages_by_text = defaultdict(list)
for package in with_dependencies(modules, BUNDLED):
    licence = min(file for file in (modules / package).iterdir() if file.name.lower().startswith("licen"))
    lines = licence.read_text(encoding="utf-8").strip().splitlines()
    packages_by_text["\n".join(line.rstrip() for line in lines)].append(package)
notices = [f"== {', '.join(packages)} ==\n\n{text}\n" for text, packages in packages_by_text.items()]
NOTICES.write_text(
    "\n".join(["The JavaScript in vega.bundle.js and in each report is made of these packages.\n", *notices]),
    encoding="utf-8",
)
