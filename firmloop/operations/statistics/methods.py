"""Statistics and backtests, as methods of a Reader and a Runtime."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING

from firmloop.cases.budgets import Amount, amount
from firmloop.cases.errors import DomainError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.labels import checked_labels
from firmloop.cases.people import Actor, checked_actor, checked_name, tenant_name
from firmloop.ledger.code_versions import CodeVersion
from firmloop.ledger.histories import CaseFilter, Scope, id_pages
from firmloop.loop.code_versions import known_domains
from firmloop.operations.operations import Operations
from firmloop.operations.statistics.proposals import OUTCOMES, CaseSummary, Proposal, summarize
from firmloop.operations.statistics.reports import Backtest, Progress
from firmloop.operations.statistics.selection import When, in_period, newest_first
from firmloop.operations.statistics.stats import FLAGS, ProposalFilter, Stats, count
from firmloop.operations.verify import LISTED
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain
from firmloop.tools.registry import Registry

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_MOST_CONCURRENT = 256


class Statistics(Operations):
    """Each reads the cases that started from `since` and before `until`, newest first.

    With `by`, the actor must be among the domain's operators or `readers=`, and only their tenant's cases count.
    Without it, all do, or those of `tenant`.
    """

    def stats(
        self,
        domain: str | Domain | Adapter,
        *,
        since: When = None,
        until: When = None,
        limit: int | None = None,
        by: Actor | None = None,
        tenant: str | None = None,
    ) -> Stats:
        """Count what became of a domain's proposals, in all and by effect, model, policy version and label.

        Args:
            limit: Read only the newest cases, up to this many.
        """
        wanted = self._cases_of(domain, since, until, by, tenant)
        return count(wanted.domain or "", self._summaries(wanted, limit))

    def proposals(
        self,
        domain: str | Domain | Adapter,
        *,
        outcome: str | None = None,
        effect: str | None = None,
        model: str | None = None,
        policy: str | None = None,
        validator: str | None = None,
        field: str | None = None,
        labels: Mapping[str, object] | None = None,
        under: Amount | str | None = None,
        spot_check: bool = False,
        since: When = None,
        until: When = None,
        skip: int = 0,
        limit: int = 50,
        most_cases: int | None = None,
        by: Actor | None = None,
        tenant: str | None = None,
    ) -> list[Proposal]:
        """List the proposals behind a figure of `stats`.

        Args:
            outcome: One of the outcomes, `performed` or `unknown`.
            under: Only those behind this threshold of cost.
            most_cases: Read only the newest cases, as `limit` does for `stats`.
        """
        outcome = (outcome or "").strip().lower() or None
        if outcome is not None and outcome not in (*OUTCOMES, *FLAGS):
            raise InvalidAnswer(f"{outcome!r:.80} is not an outcome. Use one of {', '.join((*OUTCOMES, *FLAGS))}.")
        named = {"effect": effect, "model": model, "policy": policy, "validator": validator, "field": field}
        groups = {grouping: str(name) for grouping, name in named.items() if name is not None}
        picked = ProposalFilter(
            outcome, groups, checked_labels(labels or {}, InvalidAnswer), _threshold(under), spot_check
        )
        _check_count("skip", skip, least=0)
        _check_count("limit", limit)
        cases = self._summaries(self._cases_of(domain, since, until, by, tenant), most_cases)
        found = (each for case in cases for each in reversed(case.proposals) if picked.admits(each))
        return list(islice(found, skip, skip + limit))

    def backtest(
        self,
        domain: str | Domain | Adapter,
        model: "BaseChatModel | None" = None,
        *,
        since: When = None,
        until: When = None,
        limit: int | None = None,
        ignore: str | Collection[str] = (),
        concurrency: int = 4,
        progress: Progress | None = None,
        dry_run: bool = False,
        max_error_rate: float | None = None,
        max_stopped_rate: float | None = None,
        listed: int = LISTED,
        by: Actor | None = None,
        tenant: str | None = None,
    ) -> Backtest:
        """Run a changed domain over recorded cases. It calls no lookup or effect, and changes no case.

        Args:
            model: Also run the generators on their recorded inputs with this model, and score its drafts.
            limit: The most cases to read. With `model`, the most drafts to write, which is 100 by default.
            ignore: Fields to leave out when drafts are compared, such as a reason in free text.
            concurrency: How many drafts are written at a time.
            progress: Called with 0 and the planned calls before the first, and again after each draft.
            dry_run: Only count the drafts and calls.
            max_error_rate: Above it, the report is not `ok`. It limits `error_rate`, and the model's unmatched drafts.
            max_stopped_rate: The same, for `stopped_rate`.
            listed: The most cases to list for each figure. All are counted.
        """
        # These bring in LangChain, which plain reading can do without.
        from firmloop.operations.statistics.backtest import backtest, check_rates
        from firmloop.operations.statistics.models import ModelTrial

        if isinstance(model, str):
            raise DomainError(f"model= takes a chat model, such as ChatOpenAI(model={model!r:.80}), not its name.")
        if model is None and (dry_run or ignore):
            raise InvalidAnswer("A dry run and ignored fields are for a backtest of a model, and none was given.")
        _check_count("limit", 1 if limit is None else limit)
        _check_count("concurrency", concurrency, most=_MOST_CONCURRENT)
        _check_count("listed", listed, least=0)
        _check_share("max_error_rate", max_error_rate)
        _check_share("max_stopped_rate", max_stopped_rate)
        adapter = self._adapter(domain)
        wanted, ignored = (
            self._cases_of(adapter, since, until, by, tenant),
            [ignore] if isinstance(ignore, str) else ignore,
        )
        trial = None if model is None else ModelTrial(model, ignored, concurrency, progress, dry_run)
        report = backtest(self.ledger, adapter, wanted, trial, limit, listed)
        if not dry_run:
            check_rates(report, max_error_rate, max_stopped_rate)
        return report

    def domains_with_stats(self, by: Actor) -> list[str]:
        """List the domains whose statistics this actor may see."""
        known = known_domains(self.ledger, self._loaded())
        return sorted(name for name, code in known.items() if _oversees(checked_actor(by), code))

    def _adapter(self, domain: str | Domain | Adapter) -> Adapter:
        if isinstance(domain, Domain | Adapter):
            return Registry(domain) if isinstance(domain, Domain) else domain
        if (adapter := self._loaded().get(checked_name("A domain's name", domain))) is None:
            raise NotFound(f"A backtest needs the domain's code, and {domain!r} is not loaded.")
        return adapter

    def _cases_of(
        self, domain: str | Domain | Adapter, since: When, until: When, by: Actor | None, tenant: str | None
    ) -> CaseFilter:
        given = (
            domain.plan.name if isinstance(domain, Adapter) else domain.name if isinstance(domain, Domain) else domain
        )
        name, known = checked_name("A domain's name", given), known_domains(self.ledger, self._loaded())
        if by is not None and not (name in known and _oversees(checked_actor(by), known[name])):
            raise NotAuthorized(f"{by.name} may not see the statistics of {name}: only its operators and readers may.")
        # Store format 1 listed no domains, so only its cases tell.
        if name not in known and next(id_pages(self.ledger, CaseFilter(domain=name)), None) is None:
            raise NotFound(f"The store has no domain {name!r}. It has: {', '.join(sorted(known)) or 'none'}.")
        scope = Scope(tenant_name(tenant)) if by is None else Scope.of_tenant(by)
        return in_period(self.ledger, CaseFilter(domain=name, scope=scope), since, until)

    def _summaries(self, wanted: CaseFilter, limit: int | None) -> Iterator[CaseSummary]:
        _check_count("limit", 1 if limit is None else limit)
        return islice(newest_first(self.ledger, wanted, summarize), limit)


def _oversees(actor: Actor, code: CodeVersion) -> bool:
    return any(map(actor.holds, [code.operators, *code.readers]))


def _threshold(under: Amount | str | None) -> Decimal | None:
    try:
        return None if under is None else amount("under", Decimal(str(under)))
    except (DomainError, ArithmeticError):
        raise InvalidAnswer(f"A threshold must be a number such as 25 or 7.50, not {under!r:.80}.") from None


def _check_count(name: str, value: object, least: int = 1, most: int = 10**12) -> None:
    if type(value) is not int or not least <= value <= most:
        raise InvalidAnswer(f"{name}= must be a whole number from {least} to {most:,}, not {value!r:.80}.")


def _check_share(name: str, value: object) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1):
        raise InvalidAnswer(f"{name}= must be a share from 0 to 1, such as 0.02, not {value!r:.80}.")
