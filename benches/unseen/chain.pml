/* chain.rm for SPIN: -DN= -DBUG=0|1. A list is a number whose lowest bit is its head. `pred` and `succ` follow
   from `down`. The monitor is Spec, and is told when a write takes effect: as soon as the tail has it. */
#ifndef W
#define W 2
#endif
#define SEQ(x) ((x) % (W + 1))
#define ID (_pid - 1)
#define ME chain[ID]
#define NEXT chain[ME.succ]
#define BEFORE chain[ME.pred]

typedef Replica {
  unsigned pred : 5, succ : 5, number : 3, base : 3, sent : 3, size : 3, bits : W;
  bit down, held, carried, value
}
Replica chain[N];
byte tail = N - 1, pending, waiting, committed;
bit stored;

inline commit() { assert(waiting > 0); stored = pending & 1; pending = pending >> 1; waiting--; committed++ }

inline apply(v) {
  assert(ME.size < W); ME.value = v; ME.bits = ME.bits | (v << ME.size); ME.size++;
  if :: ID == tail -> commit() :: else fi
}

#define ACCEPT(v) d_step { \
    ID == 0 && ME.size < W -> assert(waiting + committed < W); pending = pending | (v << waiting); waiting++; apply(v) }

proctype Server() {
  do
  :: ACCEPT(0)
  :: ACCEPT(1)
  :: d_step {
       ME.sent < ME.size && ID != tail && !NEXT.held ->
       NEXT.held = 1; NEXT.number = SEQ(ME.base + ME.sent); NEXT.carried = (ME.bits >> ME.sent) & 1; ME.sent++
     }
  :: d_step {
       ME.held ->
       if :: BUG || ME.number == SEQ(ME.base + ME.size) -> apply(ME.carried) :: else fi;
       ME.held = 0; ME.number = 0; ME.carried = 0; assert(chain[tail].value == stored)
     }
  :: d_step {
       !ME.down && (ID == tail -> ME.size > 0 : ME.base != NEXT.base) ->
       assert(ME.size > 0); ME.bits = ME.bits >> 1; ME.size--; ME.base = SEQ(ME.base + 1);
       ME.sent = (ME.sent > 0 -> ME.sent - 1 : 0);
       if :: ID == 0 -> assert(committed > 0); committed-- :: else fi
     }
  :: d_step {
       ID > 0 && !ME.down -> BEFORE.sent = 0; BEFORE.succ = ME.succ;
       if
       :: ID == tail ->
          tail = ME.pred;
          do :: SEQ(chain[0].base + committed) != SEQ(BEFORE.base + BEFORE.size) -> commit() :: else -> break od
       :: else -> NEXT.pred = ME.pred
       fi;
       ME.down = 1; ME.pred = 0; ME.succ = 0; ME.held = 0; ME.number = 0; ME.carried = 0;
       ME.base = 0; ME.sent = 0; ME.size = 0; ME.bits = 0; ME.value = 0; assert(chain[tail].value == stored)
     }
  od
}

init {
  byte r;
  atomic {
    for (r : 1 .. N - 1) { chain[r].pred = r - 1; chain[r - 1].succ = r }
    for (r : 1 .. N) { run Server() }
  }
}
