/* paxos.rm for SPIN: -DN= -DBUG=0|1. A vote is 2 * ballot + value, or 0 for none. Ballots count from 1. */
#include "each.h"
#ifndef B
#define B 3
#endif
#if B > 4
#error "Acceptor spells out four ballots"
#endif

mtype = { idle, preparing, done }
typedef Ballot {
  mtype phase = idle;
  byte best, proposed, hearing, accepting;
  byte promise[N];  /* one more than the vote in the promise, or 0 before that is sent */
  bit heard[N], accepted[N]
}
Ballot ballots[B];
hidden byte i;
#define ballot(b) ballots[(b) - 1]

active [B] proctype Proposer() {
#define ME ballots[_pid]
#define HEAR(a) d_step { \
    ME.phase == preparing && 2 * ME.hearing <= N && ME.promise[a] && !ME.heard[a] -> ME.heard[a] = 1; ME.hearing++; \
    ME.best = (BUG || (ME.promise[a] - 1) / 2 > ME.best / 2 -> ME.promise[a] - 1 : ME.best) }
#define PROPOSE(v) d_step { \
    2 * ME.hearing > N && (ME.best == 0 || ME.best % 2 == v) -> \
    ME.proposed = v; ME.phase = done; ME.best = 0; ME.hearing = 0; for (i : 0 .. N - 1) { ME.heard[i] = 0 }; skip }
  do
  :: d_step { ME.phase == idle -> ME.phase = preparing }
  EACH(HEAR)
  :: PROPOSE(0)
  :: PROPOSE(1)
  od
}

/* A decision can be learnt at any later time, so Spec allows no two that differ. */
inline monitor(b) {
  for (i : 1 .. B) {
    assert(2 * ballot(b).accepting <= N || 2 * ballot(i).accepting <= N || ballot(i).proposed == ballot(b).proposed)
  }
  skip
}

active [N] proctype Acceptor() {
  byte promised, last;
#define PROMISE(b) d_step { \
    ballot(b).phase != idle && b > promised -> promised = b; ballot(b).promise[_pid - B] = last + 1 }
#define ACCEPT(b) d_step { \
    ballot(b).phase == done && b >= promised && !ballot(b).accepted[_pid - B] -> \
    promised = b; last = 2 * b + ballot(b).proposed; ballot(b).accepted[_pid - B] = 1; ballot(b).accepting++; monitor(b) }
  do
  :: PROMISE(1) :: ACCEPT(1)
  :: PROMISE(2) :: ACCEPT(2)
#if B > 2
  :: PROMISE(3) :: ACCEPT(3)
#endif
#if B > 3
  :: PROMISE(4) :: ACCEPT(4)
#endif
  od
}
