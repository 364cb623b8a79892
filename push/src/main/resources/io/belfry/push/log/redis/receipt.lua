-- Checks that Redis still holds all that it took from the caller. Each call stores a receipt, a
-- number that only grows, and the next call passes it in. If Redis has a smaller one, it has lost
-- writes, by a rollback or a failover.
--
-- ARGV[3] names the caller, ARGV[4] is its receipt or 0, and ARGV[5] the epoch of that. ARGV[6] is
-- the milliseconds since Redis last took records from it.
local writer, expected = ARGV[3], tonumber(ARGV[4])
local LONGEST_TICK, ABSENT_MILLIS, MANY_WRITERS, FORGET_MILLIS = 5000, 15000, 4096, 3600000

-- This must be the first write: a full Redis lets a script write only after a removal. If an
-- inlet's list has filled Redis, that list gets shorter only if the log takes its entries.
redis.call('HDEL', absent, writer)

-- The epoch's age in milliseconds. Processes call twice a second, so a longer tick, or one that
-- goes back, is a step of the server's clock.
local lastTick = redis.call('HMGET', state, 'clock', 'clock-at')
local tick = math.max(0, math.min(now - tonumber(lastTick[2] or now), LONGEST_TICK))
local clock = tonumber(lastTick[1] or 0) + tick

local function lostCallersWrites(stored)
  -- A loss from before this epoch needs no new one: readers got a gap when this epoch began.
  return stored < expected
    and (ARGV[5] == epoch or tonumber(ARGV[6]) <= math.max(clock, now - epoch / 1000))
end

-- A process that died on the old master cannot check its receipt, so its writes count as lost.
local function lostWriter()
  return clock >= ABSENT_MILLIS and redis.call('UNLINK', absent) == 1
end

local function forgetOldWriters()
  local all = redis.call('HGETALL', writers)
  for i = 2, #all, 2 do
    if tonumber(all[i]) < now - FORGET_MILLIS then
      redis.call('HDEL', writers, all[i - 1])
    end
  end
end

local stored = tonumber(redis.call('HGET', writers, writer) or 0)
if lostCallersWrites(stored) or lostWriter() then
  beginEpoch()
  clock = 0
end
if stored == 0 and redis.call('HLEN', writers) >= MANY_WRITERS then
  forgetOldWriters()
end
local receipt = math.max(now, stored + 1, expected + 1)
redis.call('HSET', writers, writer, digits(receipt))
redis.call('HSET', state, 'clock', digits(clock), 'clock-at', digits(now))

