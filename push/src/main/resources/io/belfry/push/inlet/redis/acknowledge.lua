-- Removes the ARGV[2] oldest entries of the list KEYS[1], and frees the lease KEYS[2] and the name
-- of the position KEYS[4], if the lease is still that of the batch ARGV[1]: otherwise they may be
-- other entries by now. Adds ARGV[5] and on to the list of rejections KEYS[3], which keeps the
-- latest ARGV[3], within ARGV[4] bytes.
if redis.call('GET', KEYS[2]) ~= ARGV[1] then
  return {}
end
-- This comes first, because a full Redis lets a script write only after it has removed something.
redis.call('DEL', KEYS[2])
if #ARGV > 4 then
  for i = 5, #ARGV do
    redis.call('LPUSH', KEYS[3], ARGV[i])
  end
  local kept, bytes = 1, #ARGV[#ARGV]
  while kept < tonumber(ARGV[3]) do
    local older = redis.call('LINDEX', KEYS[3], kept)
    if not older or bytes + #older > tonumber(ARGV[4]) then
      break
    end
    kept, bytes = kept + 1, bytes + #older
  end
  redis.call('LTRIM', KEYS[3], 0, kept - 1)
end
redis.call('LTRIM', KEYS[1], 0, -1 - ARGV[2])
redis.call('DEL', KEYS[4])
return {}
