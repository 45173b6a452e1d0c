"""The command that proves a rule of a tree."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from graybox.cli.arguments import (
    Json,
    Modules,
    Ref,
    StorageFolder,
    WebBrowser,
    WebPort,
    open_storage,
)
from graybox.cli.output import print_json, suggest
from graybox.errors import GrayboxError
from graybox.terminal import tell

app = typer.Typer()

BROKEN = 1


@app.command()
def check(
    ref: Ref,
    rules: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RULE]...",
            help='Each in quotes, as in "never Charge when soc > 90". '
            "If left out, the tree's own rules are checked.",
        ),
    ] = None,
    web: Annotated[
        bool, typer.Option("--web", help="Then open the counterexample in the viewer.")
    ] = False,
    port: WebPort = 0,
    browser: WebBrowser = True,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Prove that a tree keeps a rule, or show where it does not."""
    from graybox.pipeline.check import Findings, check_tree, checkable
    from graybox.store.load_model import load_model
    from graybox.store.rules_file import holds_rules
    from graybox.trees.proof.proof_words import caveats, describe_proof

    rules = rules or []
    if len(rules) > 1 and len(rules[0].split()) == 1:
        raise GrayboxError(f'Put each rule in quotes, as in: gray check {ref} "{" ".join(rules)}"')
    if holds_rules(Path(ref)):
        raise GrayboxError(f"{ref} is a text of rules. `gray import` makes a tree of it to check.")
    store = open_storage(storage)
    entry = store.resolve(ref)
    tree = checkable(load_model(entry))
    findings = Findings.of(check_tree(tree, rules))
    if json:
        print_json({"ref": entry.ref, **msgspec.to_builtins(findings)})
    else:
        for proof in findings.proofs:
            typer.echo("\n  ".join(describe_proof(tree, proof)))
    (tell if json else typer.echo)("\n".join(caveats(tree, findings.proofs)))
    shown = min(findings.proofs, key=lambda proof: proof.holds).rule
    if web:
        from graybox.web.server import serve

        serve(store, port, entry.ref, browser=browser, tell=tell, rule=shown)
    elif not findings.holds:
        suggest("check", entry.ref, shown, "--web", storage=storage, modules=modules)
    raise typer.Exit(0 if findings.holds else BROKEN)
