require "set"

Order = Struct.new(:customer, :item, :cents)

def words(round)
  text = (1..4000).map { |i| "w#{(i * 7919 + round) % 613}" }.join(" ")
  counts = text.scan(/w\d+/).tally
  counts.sort_by { |word, count| [-count, word] }.first(50).sum { |word, count| word.size * count }
end

def orders(round)
  all = (1..6000).map { |i| Order.new("c#{i % 97}", :"i#{(i + round) % 31}", i * 37 % 1000) }
  lines = all.group_by(&:customer).map do |customer, own|
    format("%s:%d:%d", customer.upcase, own.sum(&:cents), own.map(&:item).to_set.size)
  end
  lines.sort.each_with_index.sum { |line, i| line.gsub(/\d/) { |d| (9 - d.to_i).to_s }.sum * i }
end

work = method(ARGV[0] == "A" ? :words : :orders)
puts "total #{Integer(ARGV[1]).times.sum(&work)}"
