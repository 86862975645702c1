"""The judge. It knows the terms and the journal of the shop, the model, the bank and the people, and nothing else.

It imports nothing of the product, so a mistake there cannot be repeated here. Each module has a `check(history)`.
"""

from tests.simulation.checker import (
    answers,
    audit,
    children,
    code_versions,
    confirmations,
    consent,
    conversations,
    effects,
    exclusive,
    instalments,
    purchases,
    refusals,
    signals,
    suspensions,
    tenants,
    waiting,
)

_ANY_DOMAIN = (code_versions.check, waiting.check, refusals.check, audit.check)
FOR_REFUNDS = (answers.check, answers.check_model, consent.check, effects.check, *_ANY_DOMAIN)
FOR_INSTALMENTS = (answers.check, instalments.check, *_ANY_DOMAIN)
FOR_CONVERSATIONS = (answers.check, conversations.check, *_ANY_DOMAIN)
FOR_PURCHASES = (
    *(tenants.check, answers.check, purchases.check, signals.check, confirmations.check),
    *(exclusive.check, children.check, suspensions.check, *_ANY_DOMAIN),
)
