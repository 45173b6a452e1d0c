"""Messages name their remedies as flags and commands. The Lab shows its own fields and tabs."""

import re
from collections.abc import Callable
from functools import cache

from graybox.web.lab.job_forms import form_options

TABS = {
    "import": "Import",
    "explain": "Explain",
    "train": "Train",
    "generate": "Record",
    "distill": "Distil",
    "evaluate": "Score",
    "audit": "Audit",
    "check": "Prove",
    "compare": "Compare",
    "study": "Study",
}
_LABELS = {
    "action_names": "Action names",
    "env": "Environment",
    "env_kwargs": "Environment arguments",
    "feature_names": "Feature names",
    "frame_skip": "Frame skip",
    "frame_stack": "Frame stack",
    "like": "Rules like",
    "name": "Name",
    "stats": "Statistics",
    "steps": "Steps",
    "wrapper": "Wrappers",
}
_COMMANDS = {
    **{verb: f"the tab {title}" for verb, title in TABS.items()},
    "info": "the menu Profile",
    "list": "the list of models",
    "profile-create": "the button New…",
    "remove": "its button Remove",
    "run": "the tab Study",
}
_PHRASES = {
    # Statistics are a file, which is dropped, and a module is named as the server starts.
    r"put what (VecNormalize\.save\(\) wrote) at .*?, or pass --stats FILE": (
        r"drop the agent together with the .pkl file that \1"
    ),
    r"pass --stats FILE": "drop the agent together with its own .pkl file",
    r"pass --stats with": "drop the agent together with",
    r"give --stats": "drop the agent together with",
    r"pass((?: --import [\w.]*\w)+)": r"restart the server as `gray web\1`",
    r"with --import MODULE": "with the server restarted as `gray web --import MODULE`",
    r"check --import": "check the modules that the server was started with",
    r"STEPS(?= must)": "--steps",
    r"leave the other flags out": "leave the other fields empty",
}
_COMMAND = re.compile(
    rf"`(?:gray |(?=(?:{'|'.join(TABS)})`))({'|'.join(_COMMANDS)})(?: [^`]*?)??( --[^`]*)?`"
)
_FLAG = re.compile(
    r"(?P<verb>\b(?:[Pp]ass|[Aa]dd|[Cc]hoose|[Uu]se) )?`?(?<![\w-])--(?P<name>[a-z][a-z-]*[a-z])"
    r"(?: (?:ID|NAME|TREE)\b"
    r"| (?P<value>\d+|cpu|hard|none|objects|(?:gray|colour)[\w-]*|[A-Z][\w:=/-]*)\b)?`?"
)
_PASS = re.compile(r"\b([Pp])ass(?= (?:a |the |another |more )?“)")
_BAD_VALUE = re.compile(r"(?:^|(?<=\n))([a-z_]+)(?= must be )")


def field_label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def in_lab_words(text: str, spell: Callable[[str], str] = field_label) -> str:
    """Reword a message. `spell` names a setting, which in an experiment is a key, not a field."""

    def named(setting: str) -> str:
        return f"“{spell(setting)}”" if setting in _field_names() else ""

    def field(flag: re.Match[str]) -> str:
        if not (label := named(flag["name"].replace("-", "_"))):
            return flag[0]
        verb, value = flag["verb"], flag["value"]
        if not verb:
            return f"{label} set to {value}" if value else label
        return f"{'Set' if verb.istitle() else 'set'} {label}" + f" to {value}" * bool(value)

    text = _replaced(_COMMAND, text, lambda m: _COMMANDS[m[1]] + (f" with{m[2]}" if m[2] else ""))
    for phrase, words in _PHRASES.items():
        text = _replaced(re.compile(rf"\b(?i:{phrase[0]}){phrase[1:]}"), text, _expanding(words))
    text = _BAD_VALUE.sub(lambda found: named(found[1]) or found[1], text)
    return _PASS.sub(lambda m: "Set" if m[1] == "P" else "set", _FLAG.sub(field, text))


def _expanding(template: str) -> Callable[[re.Match[str]], str]:
    return lambda found: found.expand(template)


def _replaced(pattern: re.Pattern[str], text: str, words: Callable[[re.Match[str]], str]) -> str:
    """Replace each match, with a capital where it begins a sentence."""

    def in_sentence(found: re.Match[str]) -> str:
        new, before = words(found), text[: found.start()].rstrip(" ")
        return new[0].upper() + new[1:] if before[-1:] in ".?\n" else new

    return pattern.sub(in_sentence, text)


@cache
def _field_names() -> frozenset[str]:
    settings = (option.field.name for options in form_options().values() for option in options)
    return frozenset([*settings, *_LABELS])
