from pathlib import Path

from firmloop import Domain, Runtime
from firmloop.cases.effect_states import diagram


def test_the_manual_shows_the_graph_as_it_is(tmp_path):
    with Runtime(Domain("any", goal="task"), store=f"sqlite:///{tmp_path / 'store.db'}") as runtime:
        picture = runtime.graph.get_graph().draw_mermaid(with_styles=False).replace("\t", "    ").strip()
    page = (Path(__file__).parent.parent / "docs/concepts/how-it-works.md").read_text(encoding="utf-8")
    assert f"```mermaid\n{picture}\n```" in page, f"Put this in docs/concepts/how-it-works.md:\n{picture}"


def test_the_manual_shows_the_states_of_an_effect_as_they_are():
    page = (Path(__file__).parent.parent / "docs/concepts/effects.md").read_text(encoding="utf-8")
    assert f"```mermaid\n{diagram()}\n```" in page, f"Put this in docs/concepts/effects.md:\n{diagram()}"
