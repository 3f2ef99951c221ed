"""The outcomes that a memory model allows a small program, by trying every graph against its axioms.

A program is a list of threads, and a thread a list of Operation. An outcome is what each operation
read, and then each location's last value. RC11 is as in Lahav et al. (2017), and TSO as in herd.
"""
import itertools
from collections import namedtuple

Operation = namedtuple("Operation", "kind location value order")  # load, store, exchange or fence
ACQUIRES = ("acquire", "acq_rel", "seq_cst")
RELEASES = ("release", "acq_rel", "seq_cst")


def then(*relations):
    pairs = relations[0]
    for relation in relations[1:]:
        pairs = {(a, d) for a, b in pairs for c, d in relation if b == c}
    return pairs


def closure(relation):
    while (more := relation | then(relation, relation)) != relation:
        relation = more
    return relation


def is_acyclic(relation):
    return all(a != b for a, b in closure(relation))


class Graph:
    def __init__(self, events, threads, sources, orders):
        self.events, self.threads = events, threads
        self.sb = {(a, b) for a, b in itertools.combinations(range(len(events)), 2) if threads[a] == threads[b]}
        self.rf = {(store, load) for load, store in sources.items() if store is not None}
        self.mo = {pair for order in orders for pair in itertools.combinations(order, 2)}
        self.rb = {(load, later) for load, store in sources.items() for order in orders for later in order
                   if later != load and self.is_same_place(load, later) and (store is None or (store, later) in self.mo)}

    def is_same_place(self, a, b):
        return self.events[a].location is not None and self.events[a].location == self.events[b].location

    def those(self, test):
        return {(i, i) for i, event in enumerate(self.events) if test(event)}

    def is_atomic(self):
        return all(a != b for a, b in then(self.rb, self.mo)) and not self.rf & {(b, a) for a, b in self.mo}

    def sc(self):
        return is_acyclic(self.sb | self.rf | self.mo | self.rb)

    def x86(self):
        def is_plain_store(event):
            return event.kind == "store" and event.order != "seq_cst"

        real = self.those(lambda event: event.kind != "fence" or event.order == "seq_cst")
        kept = {(a, b) for a, b in then(real, self.sb, real)
                if not (is_plain_store(self.events[a]) and self.events[b].kind == "load")}
        external = {(a, b) for a, b in self.rf if self.threads[a] != self.threads[b]}
        local = {pair for pair in self.sb if self.is_same_place(*pair)}
        return is_acyclic(local | self.rf | self.mo | self.rb) and is_acyclic(kept | external | self.mo | self.rb)

    def c11(self):
        same = self.those(lambda event: True)
        fences = self.those(lambda event: event.kind == "fence")
        stores = self.those(lambda event: event.kind in ("store", "exchange"))
        updates = self.those(lambda event: event.kind == "exchange")
        local = {pair for pair in self.sb if self.is_same_place(*pair)}
        sequence = then(stores, same | local, stores, same | closure(then(self.rf, updates)))
        sw = then(self.those(lambda event: event.order in RELEASES), same | then(fences, self.sb), sequence, self.rf,
                  same | then(self.sb, fences), self.those(lambda event: event.order in ACQUIRES))
        hb = closure(self.sb | sw)
        eco = closure(self.rf | self.mo | self.rb)
        if not is_acyclic(self.sb | self.rf) or any(a == b for a, b in then(hb, same | eco)):
            return False
        sc = self.those(lambda event: event.order == "seq_cst")
        apart = self.sb - local
        scb = self.sb | then(apart, hb, apart) | {pair for pair in hb if self.is_same_place(*pair)} | self.mo | self.rb
        base = then(sc | then(sc & fences, hb), scb, sc | then(hb, sc & fences))
        return is_acyclic(base | then(sc & fences, hb | then(hb, eco, hb), sc & fences))


def executions(program, model, locations):
    """The outcome of each execution, so that some may occur twice."""
    events = [operation for thread in program for operation in thread]
    threads = [number for number, thread in enumerate(program) for _ in thread]
    stores = [[i for i, event in enumerate(events) if event.kind in ("store", "exchange") and event.location == place]
              for place in range(locations)]
    loads = [i for i, event in enumerate(events) if event.kind in ("load", "exchange")]
    for orders in itertools.product(*map(itertools.permutations, stores)):
        for chosen in itertools.product(*([None, *set(stores[events[i].location]) - {i}] for i in loads)):
            graph = Graph(events, threads, dict(zip(loads, chosen)), orders)
            if graph.is_atomic() and getattr(graph, model)():
                last = [order[-1] if order else None for order in orders]
                yield tuple(0 if store is None else events[store].value for store in (*chosen, *last))
