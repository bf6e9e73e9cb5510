"""Copy the experiments, the batch plan and data/ into the wheel, so that git holds one copy of each."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


def list_bundled_files() -> list[Path]:
    data_files = [path for path in Path("data").rglob("*") if path.is_file()]
    return [Path("settings.ini"), *Path("nbs/experiments").glob("*.ipynb"), *data_files]


class BuildWithResources(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        for source in list_bundled_files():
            target = Path(self.build_lib, "dedicom", "_bundled", source)
            self.mkpath(str(target.parent))
            self.copy_file(str(source), str(target))

    def get_source_files(self) -> list[str]:
        return [*super().get_source_files(), *map(str, list_bundled_files())]


setup(cmdclass={"build_py": BuildWithResources})
