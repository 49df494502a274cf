-- Properties of German.rm:Impl, for the first two caches.
def excludes(a, b) = a is Exclusive => b = Invalid
def is_current(copy) = copy is Shared => copy.value = Impl/Home/memory

inv "coherent" excludes(Impl/Cache.1/copy, Impl/Cache.2/copy) & excludes(Impl/Cache.2/copy, Impl/Cache.1/copy);
inv "current" is_current(Impl/Cache.1/copy) & is_current(Impl/Cache.2/copy);
