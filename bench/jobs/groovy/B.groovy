// A report: traits, AST transforms, dynamic methods, regular expressions, XML and templates.
import groovy.text.SimpleTemplateEngine
import groovy.transform.Canonical
import groovy.xml.MarkupBuilder

assert System.getProperty('java.home') == System.getenv('JAVA_HOME')

trait Timed {
  boolean isSlow() { millis > 700 }
}

@Canonical
class Request implements Timed {
  String path
  int status
  int millis
}

Integer.metaClass.isError = { -> delegate >= 400 }

def log = (1..1500).collect { "GET /page/${it % 12} ${it % 11 ? 200 : 404} ${it * 37 % 1000}ms" }
def requests = log.collect { line ->
  def (all, path, status, millis) = (line =~ /GET (\S+) (\d+) (\d+)ms/)[0]
  new Request(path, status as int, millis as int)
}

def xml = new StringWriter()
new MarkupBuilder(xml).report {
  requests.groupBy { it.path }.each { path, group ->
    page(path: path, errors: group.count { it.status.isError() }, slow: group.findAll { it.slow }.size())
  }
}
def pages = new XmlSlurper().parseText(xml.toString()).page
def template = new SimpleTemplateEngine().createTemplate('<% pages.each { %>${it.@path}: ${it.@slow} slow\n<% } %>')
print template.make(pages: pages)
println "total ${pages.collect { it.@errors.toInteger() }.inject(0) { sum, errors -> sum + errors }} ${requests.max { it.millis }}"
