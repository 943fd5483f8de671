local function words(round)
  local text, counts, total = {}, {}, 0
  for i = 1, 4000 do text[i] = "w" .. (i * 7919 + round) % 613 end
  for word in table.concat(text, " "):gmatch("w%d+") do counts[word] = (counts[word] or 0) + 1 end
  for word, count in pairs(counts) do total = total + #word * count end
  return total
end

local Point = {}
Point.__index = Point
Point.__add = function(a, b) return Point.new((a.x + b.x) % 1009, (a.y + b.y) % 1013) end
function Point.new(x, y) return setmetatable({x = x, y = y}, Point) end
function Point:size() return self.x * self.x + self.y * self.y end

local function walks(round)
  local points, at, total = {}, Point.new(round, 1), 0
  for i = 1, 5000 do
    at = at + Point.new(i % 17, i % 29)
    points[i] = at
  end
  table.sort(points, function(a, b) return a:size() < b:size() end)
  for i = 1, #points, 10 do total = total + #string.format("%d:%d", i, points[i]:size()) end
  return total
end

local which, rounds = ...
local work, total = which == "A" and words or walks, 0
for round = 1, tonumber(rounds) do total = total + work(round) end
print("total " .. total)
