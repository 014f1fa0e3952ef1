"""The manual's links lead somewhere, and the tasks and flags that it mentions exist."""

import re

import pytest

from jetfarm.cli.words import contexts_by_name
from jetfarm.project import shipped
from jetfarm.tasks import namespace
from tests.core.manual import PAGES, blocks, prose

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        assert not anchor or anchor in anchors(linked), f"{file}#{anchor}"


@every_page
def test_tasks_and_flags_in_the_text_exist(page):
    tasks = contexts_by_name(namespace)
    for name, rest in re.findall(r"`jetfarm ([a-z][\w.]*)([^`]*)`", prose(page)):
        assert name in tasks
        assert set(re.findall(r" (--[\w-]+)", rest)) <= {*tasks[name].flags, "--help"}, name + rest


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_readmes_plugin_is_a_shipped_one():
    (plugin,) = blocks(PAGES[0], "cpp")
    assert plugin in shipped("plugins", "leaky_relu", "leaky_relu.cu").read_text()
