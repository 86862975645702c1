"""Idempotency keys: which key an effect is sent under, and when it gets a new one."""

import hashlib
from typing import Any

from firmloop.cases.events.effects import Confirmed, EffectClaimed, EffectFailed, EffectUnknown
from firmloop.cases.hashing import Ref, canonical
from firmloop.policy.context import CaseContext, put_json, read_json

_LENGTH = 40  # Some receivers take no more than 45 characters.


def key_for(context: CaseContext, identity: list[Any], approved: Ref | None) -> Ref:
    """The key of the effect with this identity. `approved` is the key in the snapshot that it is compared with."""
    whole = _hash(identity)
    key = put_json(context, whole[:_LENGTH])
    if context.case.workflow.format == 1:
        # Format 1 used the whole hash. Once approved or sent, a key must stay what it was.
        long = put_json(context, whole)
        if long == approved or any(event.key == long for event in context.events(EffectClaimed)):
            key = long
    return context.case.workflow.renewed_keys.get(key, key)


def renewed(context: CaseContext) -> Ref | None:
    """A new key for a person's retry of the approved effect, if every send under the old one certainly failed.

    A receiver may repeat its first answer to a key, even a refusal. After any doubt the key stays: that send may have
    landed, and only the same key lets the receiver see the repeat.
    """
    workflow = context.case.workflow
    if workflow.consent is None or workflow.claim is not None:
        return None
    old = workflow.consent.snapshot.key
    history = context.events(EffectClaimed, EffectFailed, EffectUnknown, Confirmed)
    claims = {event.seq for event in history if isinstance(event, EffectClaimed) and event.key == old}
    failed = {event.claim for event in history if isinstance(event, EffectFailed)}
    doubted = {event.claim for event in history if isinstance(event, EffectUnknown)}
    doubted -= {event.claim for event in history if isinstance(event, Confirmed)}
    if not claims or not claims <= failed - doubted:
        return None
    return put_json(context, _hash([read_json(context, old), context.case.seq])[:_LENGTH])


def _hash(parts: list[Any]) -> str:
    return hashlib.sha256(canonical(parts)).hexdigest()
