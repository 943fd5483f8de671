function words(round) {
  var text = [], counts = {};
  for (var i = 0; i < 4000; i++) text.push("w" + (i * 7919 + round) % 613);
  text.join(" ").match(/w\d+/g).forEach(function (word) { counts[word] = (counts[word] || 0) + 1; });
  return Object.keys(counts).sort().slice(0, 50).reduce(function (sum, word) { return sum + word.length * counts[word]; }, 0);
}

function Tree(key) {
  this.key = key;
  this.left = this.right = null;
}

Tree.prototype.add = function (key) {
  var side = key < this.key ? "left" : "right";
  if (this[side]) this[side].add(key); else this[side] = new Tree(key);
};

Tree.prototype.height = function () {
  return 1 + Math.max(this.left ? this.left.height() : 0, this.right ? this.right.height() : 0);
};

function trees(round) {
  var tree = new Tree(5000), key = round + 1;
  for (var i = 0; i < 6000; i++) tree.add(key = key * 75 % 65537);
  var text = JSON.stringify(tree);
  return tree.height() + text.replace(/null/g, "").length + JSON.parse(text).key;
}

var work = arguments[0] == "A" ? words : trees, total = 0;
for (var round = 0; round < Number(arguments[1]); round++) total += work(round);
print("total " + total);
