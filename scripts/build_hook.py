"""Bundle Vega, Vega-Lite and Vega-Embed when the package is built, so that no run has to."""

from pathlib import Path

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "src/segcompare/report/assets/vega.bundle.js"


class VegaBundle(BuildHookInterface):
    def initialize(self, _version, build_data):
        Path(self.root, BUNDLE).write_text(vl_convert.javascript_bundle(), encoding="utf-8")
        build_data["artifacts"].append(f"/{BUNDLE}")
