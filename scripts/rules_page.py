"""Prints docs/rules.md, from the rules' own explanations.

usage: python3 scripts/rules_page.py build/bin/ptxlint > docs/rules.md
"""

import subprocess
import sys

FIXED = ["invalid-ptx", "limit-exceeded", "invalid-lint-comment", "ptxas-failed"]


def ask(ptxlint: str, *arguments: str) -> str:
    return subprocess.run([ptxlint, *arguments], check=True, capture_output=True, text=True).stdout


def main() -> None:
    ptxlint = sys.argv[1]
    rules = [line.split()[0] for line in ask(ptxlint, "--list-rules").splitlines()]
    print("# Rules\n\n<!-- Written by scripts/rules_page.py from lint/rules/. -->")
    print("`ptxlint --explain RULE` prints the same text.")
    for rule in rules + FIXED:
        print("\n" + ask(ptxlint, "--explain", rule), end="")


if __name__ == "__main__":
    main()
