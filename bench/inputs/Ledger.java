// Fills a Derby database in memory. Input A aggregates it; B updates, joins and ranks.
import java.sql.*;

public class Ledger {
  static long sum(Statement statement, String query) throws SQLException {
    long total = 0;
    try (ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) total += rows.getLong(1);
    }
    return total;
  }

  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:derby:memory:ledger;create=true")) {
      connection.setAutoCommit(false);
      Statement statement = connection.createStatement();
      statement.execute("create table entry (id int primary key, account int, cents bigint, note varchar(40))");
      PreparedStatement insert = connection.prepareStatement("insert into entry values (?, ?, ?, ?)");
      for (int id = 0; id < 1000 * Integer.parseInt(arguments[1]); id++) {
        insert.setInt(1, id);
        insert.setInt(2, id * 7 % 1009);
        insert.setLong(3, id * 37L % 1000);
        insert.setString(4, "note " + id % 97);
        insert.execute();
      }
      long total = sum(statement, "select max(cents) from entry group by account");
      if (arguments[0].equals("B")) {
        statement.execute("create index by_account on entry (account, cents)");
        total += statement.executeUpdate("update entry set cents = cents + 1 where note like '%7'");
        total +=
            sum(statement, "select count(*) from entry a join entry b on a.account = b.id where a.cents > b.cents");
        total += sum(statement, "select id from entry order by note desc, cents, id fetch first 100 rows only");
      }
      connection.commit();
      System.out.println("total " + total);
    }
  }
}
