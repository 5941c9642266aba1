"""People and agents who start and manage watches, and judge the replies that they get."""

from functools import partial
from itertools import count

from greenlet import getcurrent

from tests.simulation.carriers import Carrier
from tests.simulation.faults import INJECTED
from tests.simulation.plans import lifetime, plan
from wakewhen.accounts.requests import KeyRequest
from wakewhen.conditions.editing import condition_request
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import ENDED_KEPT, HOUR, MINUTE
from wakewhen.model.secrets import hash_secret
from wakewhen.watches.managing.requests import ListRequest

USERS = ("ann", "bob", "cy")
BASE = "https://wakewhen.test"
ACTIONS = {
    "edit": 3,
    "check": 6,
    "pause": 2,
    "resume": 8,
    "renew": 4,
    "rotate": 1,
    "cancel": 0.7,
    "list": 0.3,
    "delete key": 0.15,
}


class Users(Carrier):
    def __init__(self, run):
        super().__init__(run)
        self._ledger, self._numbers = run.ledger, count()
        self.lasting, self._starting = {}, {}
        """Each user manages watches with one key, and starts them with another that may be deleted."""

    def sign_up(self):
        self._admin = self._run.service.organisations.create("acme")
        for user in USERS:
            self.lasting[user], self._starting[user] = self._new_key(user), self._new_key(user)

    def act(self):
        """One action, or a few at once on the same watch."""
        chance, records = self._chance, list(self._ledger.by_ref.values())
        live = [record for record in records if record.live]
        if not live or (len(live) < self._run.size.watches + 2 and chance.random() < 0.4):
            self.start()
            return
        record = chance.choice(live if chance.random() < 0.95 else records)
        for action in chance.choices(list(ACTIONS), list(ACTIONS.values()), k=chance.choice((1, 1, 2, 3))):
            self._loop.spawn(partial(self.manage, record, action), chance.choice((0, 0.1, 3)) * chance.random())

    def start(self):
        planned = plan(self._chance, next(self._numbers), self._run.size.pace)
        self._ledger.plans[planned.url], self._run.web.sites[planned.url] = planned, planned.site
        if self._chance.random() < 0.2:
            planned.site.receiver_down_until = self._loop.now + self._chance.random() ** 3 * 20 * HOUR
        start = partial(self._start, planned, self._starting[self._chance.choice(USERS)], [])
        self._loop.spawn(start)
        if planned.request.idempotency_key and self._chance.random() < 0.3:
            self._loop.spawn(start, self._chance.random())

    def manage(self, record, action):
        user, service = record.definition.owner.user, self._run.service
        try:
            if action == "delete key":
                doomed, self._starting[user] = self._starting[user], self._new_key(user)
                self._ask(self._admin, (action,), service.keys.delete, doomed["id"])
            elif action == "list":
                self._ask(self._admin, (action,), service.listings.page, ListRequest(status="all", limit=20))
            elif action == "cancel":
                key = self._chance.choice((self._admin, self.lasting[user]))
                reply = self._ask(key, (action, key["user"]), service.actions.cancel, record.ref)
                assert (reply["status"], record.live) == (record.expected.status, False)
            else:
                self._update(record, action, self.lasting[user])
        except INJECTED:
            pass
        except Refusal as refusal:
            reasons = {
                "unavailable": True,
                "conflict": action in ("check", "edit", "delete key") or not record.live,
                "limit_reached": action == "check",
                "not_found": action == "delete key" or self.may_be_unknown(record),
            }
            if not reasons.get(refusal.code):
                raise

    def may_be_unknown(self, record):
        """It is forgotten, or its start was not yet all readable when this task began."""
        forgotten = not record.live and self._loop.now - record.state.life.ended_at >= ENDED_KEPT
        return forgotten or getcurrent().began < record.started_at

    def _update(self, record, action, key):
        actions = self._run.service.actions
        if action == "check":
            checks = record.expected.checks
            self._ask(key, (action,), actions.check_now, record.ref)
            assert record.expected.checks > checks
        elif action == "edit":
            self._edit(record, key)
        elif action == "rotate":
            self._keep(record, self._ask(key, (action,), actions.rotate, record.ref, BASE)["monitor"])
        elif action == "renew":
            seconds = lifetime(self._chance, self._run.size.pace, record.is_monitor)
            self._ask(key, (action, seconds), actions.renew, record.ref, seconds)
        else:
            reply = self._ask(key, (action,), getattr(actions, action), record.ref)
            assert reply["status"] == {"pause": "paused", "resume": "active"}[action]

    def _edit(self, record, key):
        patch = {"note": f"Edited at {self._loop.now}"}
        if not record.is_channel and self._chance.random() < 0.3:
            patch["interval" if record.is_monitor else "intervalSeconds"] = 30 * self._run.size.pace
        if conditions := record.definition.conditions.conditions:
            patch["conditions"] = [condition_request(each) for each in self._chance.sample(conditions, len(conditions))]
        self._ask(key, ("edit",), self._run.service.editor.edit, record.ref, patch)

    def _post(self, record, secret):
        """A sender posts until the channel ends, and repeats each post until it is answered."""
        number, task = 1, getcurrent()
        while self._run.storming and record.live:
            self._loop.sleep(self._chance.random() ** 2 * 4 * MINUTE * self._run.size.pace)
            task.crashed, task.intent, task.began = False, ("post", number), self._loop.now
            try:
                self._run.service.posts.post(secret, {"webhook-id": str(number)}, b"[%d]" % number)
            except INJECTED:
                continue
            except Refusal as refusal:
                if refusal.code not in ("unavailable", "conflict", "gone", "limit_reached", "not_found"):
                    raise
                continue
            assert number in record.expected.posts, "a post was answered before it was stored"
            number += self._chance.random() < 0.9

    def _start(self, planned, key, replies):
        """With an idempotency key, a start is sent until it is answered."""
        while self._run.storming:
            try:
                replies.append(self._ask(key, ("start",), self._run.service.starter.start, planned.request, BASE))
            except INJECTED:
                pass
            except Refusal as refusal:
                if refusal.code in ("limit_reached", "unauthenticated"):
                    return
                if refusal.code != "unavailable":
                    raise
            else:
                assert replies[0] == replies[-1]
                self._keep(self._ledger.by_ref[replies[0]["ref"]], replies[0]["monitor"])
                if "postUrl" in replies[0] and len(replies) == 1:
                    self._post(self._ledger.by_ref[replies[0]["ref"]], replies[0]["postUrl"].rpartition("/")[2])
                return
            if not planned.request.idempotency_key:
                return
            self._loop.sleep(self._chance.random() * MINUTE)

    def _keep(self, record, secret):
        if hash_secret(secret) == record.state.secret_hash:
            record.secret = secret

    def _new_key(self, user):
        return self._ask(self._admin, None, self._run.service.keys.create, KeyRequest(user=user))

    def _ask(self, key, intent, use_case, *arguments):
        task = getcurrent()
        task.crashed, task.intent, task.began = False, intent, self._loop.now
        return use_case(self._run.service.callers.authenticate(f"Bearer {key['key']}"), *arguments)
