-- Keeps the log within its replay window, ARGV[7] in milliseconds, and its cap, ARGV[8] in bytes.
-- A mark holds each partition's end and size at one moment. One from 0.1.0 has neither sizes nor
-- the log's own clock.
local replay, cap = tonumber(ARGV[7]), tonumber(ARGV[8])
local MARK_INTERVAL, MARKS_PER_CAP, CAPS_OF_MARKS = 1000, 64, 64

local function markAt(index)
  local packed = redis.call('LINDEX', marks, digits(index))
  return packed and cmsgpack.unpack(packed)
end

local function cutTo(mark, i, firsts, cuts)
  if mark.ends[i] and mark.ends[i] > firsts[i] then
    firsts[i], cuts[i] = mark.ends[i], mark.sizes and mark.sizes[i] or cuts[i]
    redis.call('XTRIM', stream(i - 1), 'MINID', id(epoch, firsts[i] + 1))
    redis.call(
      'HSET', state, 'first:' .. (i - 1), digits(firsts[i]), 'cut:' .. (i - 1), digits(cuts[i]))
  end
end

-- Removes the marks that are too old, and returns the last of them. A flood would add very many marks,
-- so one that is more than CAPS_OF_MARKS times the cap behind is too old as well.
local function dropOldMarks(total, trimmed)
  local last
  local mark = markAt(0)
  while mark do
    local age = mark.clock and clock - mark.clock or now - mark.at
    if age <= replay and total - trimmed <= (mark.sizes and cap * CAPS_OF_MARKS or cap) then
      break
    end
    redis.call('LPOP', marks)
    last, trimmed, mark = mark, mark.bytes, markAt(0)
  end
  return last
end

-- The most bytes that a partition may keep, such that all together fit the room.
local function fairShare(sizes, cuts, room)
  local held = {}
  for i = 1, partitions do
    held[i] = sizes[i] - cuts[i]
  end
  table.sort(held)
  for i, bytes in ipairs(held) do
    local share = room / (partitions - i + 1)
    if bytes > share then
      return share
    end
    room = room - bytes
  end
  return math.huge
end

-- Trims the largest partitions first, so that a flood removes nothing from the quiet ones.
local function cutLargest(room, sizes, firsts, cuts)
  local share, count, read = fairShare(sizes, cuts, room), redis.call('LLEN', marks), {}
  local function cached(index)
    read[index] = read[index] or markAt(index)
    return read[index]
  end
  for i = 1, partitions do
    if count > 0 and sizes[i] - cuts[i] > share then
      local low, high = 0, count - 1
      while low < high do
        local middle = math.floor((low + high) / 2)
        local earlier = cached(middle).sizes
        if earlier and sizes[i] - (earlier[i] or 0) <= share then
          high = middle
        else
          low = middle + 1
        end
      end
      cutTo(cached(low), i, firsts, cuts)
    end
  end
end

-- Makes room for the bytes that are about to be added, and counts them.
local function trim(adding)
  local counts = redis.call('HMGET', state, 'bytes', 'trimmed', 'marked', 'marked-at')
  local bytes, trimmed = tonumber(counts[1] or 0), tonumber(counts[2] or 0)
  local marked, markedAt = tonumber(counts[3] or 0), tonumber(counts[4] or 0)
  local total = bytes + adding
  if math.abs(now - markedAt) >= MARK_INTERVAL or total - marked >= cap / MARKS_PER_CAP then
    local sizes, firsts, cuts = perPartition('size'), perPartition('first'), perPartition('cut')
    local last = dropOldMarks(total, trimmed)
    if last then
      trimmed = last.bytes
      for i = 1, partitions do
        cutTo(last, i, firsts, cuts)
      end
    end
    if total - trimmed > cap then
      cutLargest(cap - adding, sizes, firsts, cuts)
    end
    if bytes > marked then
      local mark = {at = now, clock = clock, bytes = bytes, ends = perPartition('end'), sizes = sizes}
      redis.call('RPUSH', marks, cmsgpack.pack(mark))
    end
    redis.call(
      'HSET', state, 'trimmed', digits(trimmed), 'marked', digits(bytes), 'marked-at', digits(now))
  end
  redis.call('HSET', state, 'bytes', digits(total))
end

