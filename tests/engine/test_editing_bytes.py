from pydantic import BaseModel

from firmloop import Approval, Domain
from tests.support.refunds import ANN, OPS, World


class Attachment(BaseModel):
    name: str
    body: bytes


def test_a_result_that_holds_bytes_can_be_edited_as_it_was_shown(tmp_path):
    sent, domain = [], Domain("mail", goal="receipt")

    @domain.generate("attachment")
    def attach() -> Attachment:
        return Attachment(name="a", body=b"\xff\x00")

    @domain.effect("receipt", approval=Approval())
    def send(attachment: Attachment) -> None:
        sent.append(attachment)

    with World(f"sqlite:///{tmp_path / 'store.db'}").runtime(domain) as runtime:
        case = runtime.start({}, by=ANN)
        shown = case.pending.arguments["attachment"]
        case = runtime.edit(case.id, "attachment", {**shown, "name": "b"}, by=OPS)
        runtime.approve(case.pending.id, by=ANN)
    assert sent == [Attachment(name="b", body=b"\xff\x00")]
