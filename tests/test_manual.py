"""The manual's commands print what it shows, and its links lead somewhere. See manual.py."""

import os
import re
import shutil
from pathlib import Path

import manual
from demo import sample
from harness.hermes import CLEW


def uninstall(hermes):
    hermes.run_clew("uninstall", "--yes")


def enable_a_predecessor(hermes):
    uninstall(hermes)
    folder = hermes.home / "plugins/skill-router"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: skill-router\n")
    hermes.configure({"plugins": {"enabled": ["skill-router"]}})


#: The pages that start before Clew is installed.
PREPARATIONS = {"install.md": uninstall, "switching.md": enable_a_predecessor}


def copy_profile(source, target):
    def copy(old, new):
        (os.link if Path(old).parent.name == "bin" else shutil.copy2)(old, new)

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, copy_function=copy)


# One test for all pages, since every worker that ran a part would build the sample again.
def test_every_command_prints_what_its_page_shows(bare_hermes):
    hermes = bare_hermes
    programs = Path(hermes.env["HOME"], ".local/bin")
    programs.mkdir(parents=True)
    (programs / "clew").symlink_to(CLEW)
    (programs / "hermes").symlink_to(hermes.executable)
    hermes.env["PATH"] = f"{programs}:{hermes.env['PATH']}"
    sample.build(hermes)
    untouched = hermes.scratch / "untouched"
    copy_profile(hermes.home, untouched)

    def run(line):
        done = hermes.execute("sh", "-c", f"exec 2>&1; {line.removeprefix('$ ')}")
        return sample.at_home(hermes, done.stdout)

    pages = [page for page in manual.PAGES if "```console" in page.read_text(encoding="utf-8")]
    assert manual.REPOSITORY / "README.md" in pages
    differences = []
    for page in pages:
        copy_profile(untouched, hermes.home)
        if prepare := PREPARATIONS.get(page.name):
            prepare(hermes)
        differences += manual.compare(page, "console", manual.COMMAND, run)

    manual.assert_none(differences)


def test_only_what_varies_may_differ():
    shown = "Clew 0.2.0, 8 Dec\n…\nscore 0.50 for … in 20261218_091500_ab12cd\n"
    real = "Clew 1.0.0, 3 days ago\none\ntwo\nscore 0.51 for PDFs in 20261218_091500_ab12cd\n"

    assert manual.matches(shown, real)
    for old, new in [
        ("0.51", "0.56"),
        ("score", "rank"),
        ("ab12cd", "ab12ce"),
        ("cd\n", "cd\n!\n"),
    ]:
        assert not manual.matches(shown, real.replace(old, new))


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in manual.PAGES:
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")

    assert not broken, "\n".join(broken)
