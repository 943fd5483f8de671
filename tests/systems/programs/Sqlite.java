import java.sql.*;

/** SQLite through JNI, with a function in Java that the database calls back. */
public class Sqlite {
  public static void main(String[] args) throws Exception {
    try (Connection db = DriverManager.getConnection("jdbc:sqlite::memory:"); Statement sql = db.createStatement()) {
      org.sqlite.Function.create(db, "java_hash", new org.sqlite.Function() {
        @Override
        protected void xFunc() throws SQLException {
          result(value_text(0).hashCode());
        }
      });
      sql.execute("create table t(id integer primary key, name text, data blob)");
      db.setAutoCommit(false);
      PreparedStatement insert = db.prepareStatement("insert into t values(?, ?, ?)");
      for (int i = 0; i < 50000; i++) {
        insert.setInt(1, i);
        insert.setString(2, "ü😀" + i % 997);
        insert.setBytes(3, new byte[i % 50]);
        insert.execute();
      }
      ResultSet row = sql.executeQuery("select count(distinct name), sum(java_hash(name)), sum(length(data)) from t");
      System.out.println("rows " + row.getInt(1) + " " + row.getLong(2) + " " + row.getLong(3));
    }
  }
}
