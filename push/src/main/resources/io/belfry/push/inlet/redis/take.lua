-- Copies the oldest entries of the list KEYS[1], unless another process holds the lease KEYS[2].
-- ARGV: this process, its name for this batch, the lease in milliseconds, the most entries, the
-- most bytes of a batch, the most bytes of an entry, and how much to send of a longer entry.
--
-- Returns the name of the list's position, and then the entries; one that is too long comes alone
-- in an array. KEYS[4] keeps that name until entries are removed, so a batch that is taken again
-- gets the same ids.
local holder = redis.call('GET', KEYS[2])
if holder and string.sub(holder, 1, #ARGV[1]) ~= ARGV[1] then
  return {}
end
local reply, count, bytes = {''}, 0, 0
while count < tonumber(ARGV[4]) and bytes < tonumber(ARGV[5]) do
  local entry = redis.call('LINDEX', KEYS[1], -1 - count)
  if not entry then
    break
  end
  count, bytes = count + 1, bytes + #entry
  reply[count + 1] = #entry <= tonumber(ARGV[6]) and entry or {string.sub(entry, 1, ARGV[7])}
end
if count == 0 then
  return {}
end
-- A full Redis lets a script write only after it has removed something.
redis.call('DEL', KEYS[2])
redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3])
redis.call('SET', KEYS[4], ARGV[2], 'NX')
reply[1] = redis.call('GET', KEYS[4])
return reply
