-- The first call on each connection. A Redis that restarted or took over may lack the latest
-- writes, and their writers may be gone too, so that no receipt shows it. ARGV[3] is 1 if this
-- server was once a replica.
local ACTIVE_MILLIS = 5000

-- The writers that were active last may still be writing to the old master. See receipt.lua.
local function noteAbsentWriters()
  local all, newest = redis.call('HGETALL', writers), 0
  for i = 2, #all, 2 do
    newest = math.max(newest, tonumber(all[i]))
  end
  for i = 2, #all, 2 do
    if tonumber(all[i]) > newest - ACTIVE_MILLIS then
      redis.call('HSET', absent, all[i - 1], '')
    end
  end
end

if run ~= ARGV[2] then
  run = ARGV[2]
  beginEpoch()
  if ARGV[3] == '1' then
    noteAbsentWriters()
  end
end
return {}
