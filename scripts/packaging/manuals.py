#!/usr/bin/env python3
"""Makes manual pages, shell completion and the option tables of the docs from --help.

Each command prints its --help from the table that it parses its options with, so all of these
stay in step with the code.
"""
import argparse
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

PURPOSES = {
    "conzz-fuzz": "search a program's thread schedules for provable bugs",
    "conzz-validate": "replay a finding of conzz-fuzz",
}
# "  -q, --quiet   Text" or "  --runs N   Text".
OPTION_LINE = re.compile(r"  (-[\w-]+(?:, -[\w-]+)?)(?: (\S+))?\s+(\S.*)")


@dataclass
class Option:
    names: list[str]
    argument: str
    text: str

    @property
    def form(self) -> str:
        return f"{', '.join(self.names)} {self.argument}".strip()


@dataclass
class Command:
    name: str
    usages: list[str] = field(default_factory=list)
    introduction: list[str] = field(default_factory=list)
    groups: dict[str, list[Option]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def options(self) -> list[Option]:
        return [option for group in self.groups.values() for option in group]


def parse_options(lines: list[str]) -> list[Option]:
    options: list[Option] = []
    for line in lines:
        if match := OPTION_LINE.fullmatch(line):
            options.append(Option(match[1].split(", "), match[2] or "", match[3]))
        else:
            options[-1].text += " " + line.strip()
    return options


def read_command(program: Path) -> Command:
    text = subprocess.run([program, "--help"], check=True, capture_output=True, encoding="utf-8",
                          env={"LC_ALL": "C"}).stdout
    usage, *paragraphs = re.split(r"\n{2,}", text.strip())
    command = Command(program.name)
    usage = usage.removeprefix("Usage:")
    command.usages = [line.strip() for line in usage.strip().splitlines()]
    for paragraph in paragraphs:
        title, *lines = paragraph.splitlines()
        if lines and OPTION_LINE.fullmatch(lines[0]):
            command.groups[title.rstrip(":")] = parse_options(lines)
        else:
            (command.notes if command.groups else command.introduction).append(paragraph)
    return command


def roff(text: str) -> str:
    return re.sub(r"(?m)^(?=[.'])", r"\\&", text.replace("\\", r"\e").replace("-", r"\-"))


def manual_page(command: Command, version: str) -> str:
    lines = [f'.TH {roff(command.name.upper())} 1 "" "conzz {version}"', ".SH NAME",
             roff(f"{command.name} - {PURPOSES[command.name]}"), ".SH SYNOPSIS",
             "\n.br\n".join(map(roff, command.usages)), ".SH DESCRIPTION",
             "\n.PP\n".join(map(roff, command.introduction)), ".SH OPTIONS"]
    for title, options in command.groups.items():
        lines.append(f".SS {roff(title)}")
        for option in options:
            lines += [".TP", f".B {roff(option.form)}", roff(option.text)]
    others = [name for name in ("conzz-cc", *PURPOSES) if name != command.name]
    lines += [".SH NOTES", "\n.PP\n".join(map(roff, command.notes)), ".SH SEE ALSO",
              ",\n".join(f".BR {roff(name)} (1)" for name in others)]
    return "\n".join(lines) + "\n"


def choices(command: Command, option: Option) -> list[str]:
    """The values of an option that takes one of a few names."""
    if option.argument == "NAME" and re.match(r"\w+ or \w+", option.text):
        return option.text.split()[0:3:2]
    title = {"--only": "Kinds: ", "--strategy": "Strategies: "}.get(option.names[0])
    notes = [note for note in command.notes if title and note.startswith(title)]
    return re.findall(r"[\w-]+", notes[0].partition(":")[2]) if notes else []


def bash_completion(command: Command) -> str:
    function = "_" + command.name.replace("-", "_")
    names = " ".join(name for option in command.options for name in option.names)
    cases = "".join(f"    {option.names[0]}) words='{' '.join(values)}' ;;\n"
                    for option in command.options if (values := choices(command, option)))
    return f"""{function}() {{
    local words=
    [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
    [[ $2 == -* ]] && words='{names}'
    case $3 in
{cases}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F {function} {command.name}
"""


def zsh_completion(command: Command) -> str:
    lines = [f"#compdef {command.name}\n_arguments -S"]
    for option in command.options:
        text = re.sub(r"([][:])", r"\\\1", option.text).replace("'", r"'\''")
        values = choices(command, option)
        action = f"({' '.join(values)})" if values else "_files"
        value = f":{option.argument}:{action}" if option.argument else ""
        lines += [f"'{name}[{text}]{value}'" for name in option.names]
    return " \\\n  ".join([*lines, "'*:file:_files'"]) + "\n"


def markdown_tables(command: Command) -> str:
    lines = ["```", *command.usages, "```", "", "| option | meaning |", "|---|---|"]
    for option in command.options:
        text = re.sub(r"(?<![\w-])(--?[a-z][\w-]*|@@)", r"`\1`", option.text)
        lines.append(f"| `{option.form}` | {text} |")
    lines += [f"\n{note}" for note in command.notes if not note.startswith("Exit status")]
    return "\n".join(lines) + "\n"


def refresh_reference(text: str, commands: list[Command]) -> str:
    for command in commands:
        start, end = f"<!-- {command.name} --help -->\n", f"<!-- end of {command.name} -->"
        before, rest = text.split(start)
        text = before + start + markdown_tables(command) + end + rest.split(end)[1]
    return text


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that holds the commands")
    parser.add_argument("--share", type=Path, help="write manual pages and completion below it")
    parser.add_argument("--version", default="", help="for the manual pages")
    parser.add_argument("--reference", type=Path, help="refresh the tables in this Markdown file")
    arguments = parser.parse_args()

    commands = [read_command(arguments.bin / name) for name in PURPOSES]
    for command in commands if arguments.share else []:
        share, name = arguments.share, command.name
        write(share / "man/man1" / f"{name}.1", manual_page(command, arguments.version))
        write(share / "bash-completion/completions" / name, bash_completion(command))
        write(share / "zsh/vendor-completions" / f"_{name}", zsh_completion(command))
    if arguments.reference:
        old = arguments.reference.read_text(encoding="utf-8")
        write(arguments.reference, refresh_reference(old, commands))


if __name__ == "__main__":
    main()
