// Indexes generated documents with Lucene. Input A looks for words; B for phrases, near words and ranges.
import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

public class Search {
  static final Random random = new Random(1);

  static String word() {
    return "w" + Integer.toString((int) Math.pow(20_000, random.nextDouble()), 36);
  }

  static Query query(boolean isPlain, int number) {
    if (isPlain)
      return new TermQuery(new Term("text", word()));
    return switch (number % 3) {
      case 0 -> new PhraseQuery(2, "text", word(), word());
      case 1 -> new FuzzyQuery(new Term("text", word()), 1);
      default -> IntPoint.newRangeQuery("year", number, number + 50);
    };
  }

  public static void main(String[] arguments) throws Exception {
    int size = Integer.parseInt(arguments[1]);
    try (Directory directory = FSDirectory.open(Path.of("index"))) {
      try (var writer = new IndexWriter(directory, new IndexWriterConfig())) {
        for (int number = 0; number < 1000 * size; number++) {
          var text = new StringBuilder();
          for (int count = 0; count < 60; count++) text.append(word()).append(' ');
          var document = new Document();
          document.add(new TextField("text", text.toString(), Field.Store.YES));
          document.add(new IntPoint("year", number % 2000));
          writer.addDocument(document);
        }
      }
      var searcher = new IndexSearcher(DirectoryReader.open(directory));
      long total = 0;
      for (int number = 0; number < 30 * size; number++)
        total += searcher.count(query(arguments[0].equals("A"), number));
      System.out.println("total " + total);
    }
  }
}
