"""Jobs as stages of shards: planning them, running one shard, and running all of them on local threads."""
