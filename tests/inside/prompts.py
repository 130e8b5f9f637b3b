"""Run by Hermes' Python: wraps the words on stdin with each prompt builder that it has."""

import importlib.util
import json
import sys

words = json.load(sys.stdin)["words"]
BUILDERS = {
    "plan": ("agent.plan_prompt", lambda it: it.build_plan_prompt(words)),
    "bare plan": ("agent.plan_prompt", lambda it: it.build_plan_prompt("")),
    "learn": ("agent.learn_prompt", lambda it: it.build_learn_prompt(words)),
    "bare learn": ("agent.learn_prompt", lambda it: it.build_learn_prompt("")),
    "init": ("hermes_cli.init_command", lambda it: it.build_init_prompt("/p", None, words)),
    "bare init": ("hermes_cli.init_command", lambda it: it.build_init_prompt("/p")),
    "init again": (
        "hermes_cli.init_command",
        lambda it: it.build_init_prompt("/p", "Never use tabs.", words),
    ),
    "skills": (
        "agent.skill_commands",
        lambda it: it.build_stacked_skill_invocation_message(["/pruning", "/grafting"], words)[0],
    ),
    "auto-loaded skill": ("agent.skill_commands", lambda it: auto_loaded(it, words)),
    "steer": ("agent.prompt_builder", lambda it: it.format_steer_marker(words)),
    "cron": ("cron.scheduler", lambda it: cron_prompt(it, words)),
    "loop": (
        "hermes_cli.loops",
        lambda it: it.WAKEUP_PROMPT_TEMPLATE.format(tick=2, cadence="", prompt=words),
    ),
    "heartbeat": (
        "hermes_cli.heartbeat",
        lambda it: it.HEARTBEAT_PROMPT_TEMPLATE.format(interval="1h", prompt=words),
    ),
    "goal": ("hermes_cli.goals", lambda it: it.CONTINUATION_PROMPT_TEMPLATE.format(goal=words)),
}


def auto_loaded(skills, text):
    skill, folder, name = skills._load_skill_payload("pruning")
    note = f'[IMPORTANT: The "{name}" skill is auto-loaded. Follow it.]'
    return f"{skills._build_skill_message(skill, folder, note)}\n\n{text}"


def cron_prompt(scheduler, prompt):
    job = {"id": "0a1b2c3d4e5f", "prompt": prompt, "script": "check.py"}
    return scheduler._build_job_prompt(job, prerun_script=(True, "Never feed the heron."))


prompts = {}
for name, (module, build) in BUILDERS.items():
    if importlib.util.find_spec(module):
        prompts[name] = build(importlib.import_module(module))
print(json.dumps(prompts))
