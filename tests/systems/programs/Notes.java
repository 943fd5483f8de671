package notes;

import jakarta.persistence.*;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;

/** A web service that keeps notes in a database. */
@SpringBootApplication
@RestController
@Transactional
public class Notes {
  @Entity(name = "Note")
  public static class Note {
    @Id @GeneratedValue public long id;
    public String topic;
    public String text;
  }

  @PersistenceContext EntityManager database;

  @PostMapping("/notes")
  public Note add(@RequestBody Note note) {
    database.persist(note);
    return note;
  }

  @GetMapping("/notes/{topic}")
  public List<Note> about(@PathVariable String topic) {
    return database.createQuery("from Note where topic = ?1 order by id", Note.class)
        .setParameter(1, topic)
        .getResultList();
  }

  @GetMapping("/encrypted")
  public Object isEncrypted() {
    return database.createNativeQuery("select ssl from pg_stat_ssl where pid = pg_backend_pid()").getSingleResult();
  }

  public static void main(String[] args) {
    SpringApplication.run(Notes.class, args);
  }
}
