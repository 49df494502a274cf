-- What two peers should achieve: for Peers.rm and RfcPeers.rm. properties.md has the results.

def opened = state[0] = Opened & state[1] = Opened;

reachable "can_open" opened;

ctl "can_always_open" AG EF opened;

-- The hosts bring the lower layer up and ask for the link, and let timers run out. What is on a wire gets across.
-- A link that carries packets again and again does not lose them all.
ltl "opens" F opened
  with strong fair action Host with fair action deliver
  with strong fair arrive[0]? when lose[0]?
  with strong fair arrive[1]? when lose[1]?;

-- The same if the links lose only finitely many packets.
ltl "opens_after_losses" F G ~(lose[0]? | lose[1]?) => F opened
  with strong fair action Host with fair action deliver;

ltl "opens_without_loss" G ~(lose[0]? | lose[1]?) => F opened
  with strong fair action Host with fair action deliver;

-- Whatever the links do, the negotiation should come to an end.
ltl "opens_or_gives_up" F (opened | state[0] = Stopped | state[1] = Stopped)
  with strong fair action Host with fair action deliver;
