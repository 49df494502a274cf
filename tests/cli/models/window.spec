ltl "delivers" put? ~> get?;
ltl "over_fair_links" put? ~> get? with strong fair action Lossy/deliver;
ltl "drains" FG ~put? => F (size(Impl/Sender/window) = 0);
