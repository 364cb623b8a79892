-- Begins each of the log's scripts. KEYS[1] is the log's prefix, ARGV[1] its number of partitions,
-- and ARGV[2] the server's run_id, which a script may not ask for on some hosted services.
--
-- <prefix>state    a hash: run, epoch, clock, byte counts, and for each partition the offsets
--                  first:<n> and end:<n> and the bytes appended (size:<n>) and trimmed (cut:<n>)
-- <prefix><n>      a partition's stream; an entry's id is <epoch>-<offset after its last record>
-- <prefix>marks    a list of past states, oldest first, which says how far to trim
-- <prefix>writers  a hash of each process's latest receipt; it outlives epochs
-- <prefix>absent   a hash of the processes that have not called since a failover
local state, marks = KEYS[1] .. 'state', KEYS[1] .. 'marks'
local writers, absent = KEYS[1] .. 'writers', KEYS[1] .. 'absent'
local partitions = tonumber(ARGV[1])

-- Every number goes to Redis as text, because 7.2.0 to 7.2.4 would write 1800000000 as 1.8e+9.
local function digits(number)
  return string.format('%.0f', number)
end

local function stream(partition)
  return KEYS[1] .. partition
end

local function id(epoch, offset)
  return epoch .. '-' .. digits(offset)
end

-- Each partition's 'first', 'end', 'size' or 'cut', with partition 0 at index 1.
local function perPartition(kind)
  local fields = {}
  for partition = 0, partitions - 1 do
    fields[partition + 1] = kind .. ':' .. partition
  end
  local values = redis.call('HMGET', state, unpack(fields))
  for i = 1, partitions do
    values[i] = tonumber(values[i] or 0)
  end
  return values
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local run, epoch = unpack(redis.call('HMGET', state, 'run', 'epoch'))

-- Empties the log, so that every reader and every cursor gets a gap. The epoch is the time in
-- microseconds, unless the clock has stepped back.
local function beginEpoch()
  epoch = digits(math.max(time[1] * 1000000 + time[2], tonumber(epoch or 0) + 1))
  redis.call('UNLINK', state, marks)
  for partition = 0, partitions - 1 do
    redis.call('UNLINK', stream(partition))
  end
  redis.call('HSET', state, 'run', run, 'epoch', epoch, 'clock-at', digits(now))
end

if not epoch then
  run = ARGV[2]
  beginEpoch()
end

