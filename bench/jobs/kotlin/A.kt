// Data classes, collections, string templates and null safety.
data class Book(val title: String, val author: String, val year: Int, val pages: Int?)

class Library(private val books: List<Book>) {
    fun byDecade(): Map<Int, List<String>> = books.groupBy({ it.year / 10 * 10 }, Book::title)

    fun longest(author: String): Book? = books.filter { it.author == author }.maxByOrNull { it.pages ?: 0 }
}

fun main() {
    val library = Library((1..40).map { Book("Volume $it", "Author ${it % 4}", 1950 + it, (it * 37).takeIf { n -> n % 5 != 0 }) })
    for ((decade, titles) in library.byDecade()) println("$decade: ${titles.joinToString(limit = 3)}")
    println(library.longest("Author 1")?.copy(pages = null))
}
