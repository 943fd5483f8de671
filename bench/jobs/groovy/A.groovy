// An inventory: classes, closures, collections and JSON.
import groovy.json.JsonOutput
import groovy.json.JsonSlurper

assert System.getProperty('java.home') == System.getenv('JAVA_HOME')

class Item {
  String name
  int count
  BigDecimal price

  BigDecimal getWorth() { count * price }
}

def items = (1..400).collect { new Item(name: "item-${it % 23}", count: it % 9, price: it / 4) }
def worth = items.groupBy { it.name }.collectEntries { name, group -> [name, group*.worth.sum()] }
def parsed = new JsonSlurper().parseText(JsonOutput.toJson(worth))
parsed.sort { -it.value }.take(3).each { name, value -> println "$name is worth $value" }
println "total ${parsed.values().sum()}"
