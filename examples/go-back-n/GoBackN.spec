-- Properties of GoBackN.rm:Impl.

-- The receiver is never outside the sender's window.
inv "in_window" int(Impl/Receiver/expected - Impl/Sender/base) <= size(Impl/Sender/window);

-- A window that is not empty moves on, wherever it stands.
ltl "slides" forall n in seq : (size(Impl/Sender/window) > 0 ~> Impl/Sender/base != n);
