"""The skills that Hermes offers, and where their files are."""

import json
from pathlib import Path
from typing import Any

from ..declared import Json
from ..rpc import HostError
from .fallback import or_lose


def list_skills(ctx: Any, platform: str) -> Json:
    with or_lose("Skills are routed by name and description alone"):
        from agent import skill_utils
        from tools import skills_tool

        # The engine asks when a file has changed, which Hermes notices only after 30 s.
        getattr(skills_tool, "_SKILLS_CACHE", {}).clear()
        if hasattr(skills_tool, "find_all_skills"):
            # Public after 0.22.2, and tried only against a stand-in.
            roots = [root for _, root in skills_tool.skill_search_dirs()[0]]
            found = _with_paths(skills_tool.find_all_skills(skip_disabled=True), roots)
        elif hasattr(skills_tool, "_skill_catalog"):
            roots = [root for _, root in skill_utils.get_skill_search_roots()]
            found = skills_tool._skill_catalog(skip_disabled=True)
        else:
            roots = skill_utils.get_all_skills_dirs()
            found = _with_paths(skills_tool._find_all_skills(skip_disabled=True), roots)
        # Left to itself, Hermes would take the platform of whichever chat is current.
        disabled = skill_utils.get_disabled_skill_names(platform)
        skills = [
            _described(skill, name)
            for skill in found
            if (name := skill.get("load_name", skill["name"]))
            and not disabled & {name, skill["name"]}
        ]
        return {"skills": skills, "roots": list(map(str, roots))}
    if ctx is None:
        raise HostError("this Hermes lists no skills unless Clew is in plugins.enabled")
    listed = json.loads(ctx.dispatch_tool("skills_list", {}))["skills"]
    return {"skills": [_described(skill, skill["name"]) for skill in listed], "roots": []}


def toolsets_of(tools: list[str]) -> list[str] | None:
    with or_lose("Skills that need a toolset are suggested without it"):
        from tools.registry import registry

        return sorted({registry.get_toolset_for_tool(tool) for tool in tools} - {None})
    return None


def _described(skill: Json, name: str) -> Json:
    path, category = skill.get("path"), skill.get("category")
    return {
        "name": str(name),
        "path": str(path) if path else None,
        "description": str(skill.get("description") or ""),
        "category": str(category) if category else None,
    }


def _with_paths(skills: list[Json], roots: list[Path]) -> list[Json]:
    """Only 0.22 lists paths. Most skills are named after their folder; the rest are read."""
    from agent.skill_utils import iter_skill_index_files, parse_frontmatter

    names = {skill["name"] for skill in skills}
    paths: dict[str, Path] = {}
    for root in roots:
        for file in iter_skill_index_files(root, "SKILL.md"):
            name = file.parent.name
            if name not in names or name in paths:
                try:
                    text = file.read_text(encoding="utf-8", errors="replace")
                except OSError:
                    continue  # Hermes could not list it either.
                name = str(parse_frontmatter(text[:4000])[0].get("name", name))
            paths.setdefault(name, file)
    return [{**skill, "path": paths.get(skill["name"])} for skill in skills]
