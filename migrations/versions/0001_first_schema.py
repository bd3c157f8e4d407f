"""First schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "chapters",
        sa.Column("key", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("grade", sa.JSON(), nullable=True),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("threshold", sa.Double(), nullable=False),
        sa.Column("retired", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("chapters_pkey")),
        sa.UniqueConstraint("id", name=op.f("chapters_id_key")),
    )
    op.create_table(
        "classes",
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("classes_pkey")),
    )
    op.create_table(
        "fits",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("priors", sa.LargeBinary(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("activated_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("replaced_fit_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["replaced_fit_id"], ["fits.id"], name=op.f("fits_replaced_fit_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("fits_pkey")),
    )
    op.create_table(
        "images",
        sa.Column("hash", sa.Text(collation="C"), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name=op.f("images_pkey")),
    )
    op.create_table(
        "site_keys",
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("hash", name=op.f("site_keys_pkey")),
    )
    op.create_index(
        op.f("site_keys_name_idx"),
        "site_keys",
        ["name"],
        unique=True,
        postgresql_where=sa.text("revoked_at IS NULL"),
    )
    op.create_table(
        "students",
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column(
            "active_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column("version", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column(
            "epoch",
            sa.BigInteger(),
            server_default=sa.text("(random() * 9e15)::bigint"),
            nullable=False,
        ),
        sa.Column("last_sequence", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("last_served", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column(
            "validated", sa.LargeBinary(), server_default=sa.text("''::bytea"), nullable=False
        ),
        sa.Column("posterior", sa.LargeBinary(), nullable=True),
        sa.Column("posterior_fit_id", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("students_pkey")),
    )
    op.create_table(
        "answers",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("topic_key", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.SmallInteger(), nullable=False),
        sa.Column("exercise_key", sa.Integer(), nullable=True),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("skipped", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("focus", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("exercise_version", sa.Integer(), nullable=True),
        sa.Column("request", sa.Text(), nullable=True),
        sa.Column("shuffle", sa.JSON(), nullable=True),
        sa.Column("why", sa.JSON(), nullable=True),
        sa.Column("response", sa.JSON(), nullable=True),
        sa.Column("feed_position", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["student"], ["students.id"], name=op.f("answers_student_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("student", "id", name=op.f("answers_pkey")),
    )
    op.create_index(op.f("answers_feed_position_idx"), "answers", ["feed_position"], unique=False)
    op.create_index(
        op.f("answers_student_at_sequence_idx"),
        "answers",
        ["student", "at", "sequence"],
        unique=False,
    )
    op.create_index(op.f("answers_topic_key_idx"), "answers", ["topic_key"], unique=False)
    op.create_table(
        "attempts",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("offered_for", sa.LargeBinary(), nullable=True),
        sa.Column("chapter_key", sa.Integer(), nullable=False),
        sa.Column("topic_key", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.SmallInteger(), nullable=False),
        sa.Column("exercise_key", sa.Integer(), nullable=False),
        sa.Column("exercise_version", sa.Integer(), nullable=False),
        sa.Column("shuffle", sa.JSON(), nullable=True),
        sa.Column("why", sa.JSON(), nullable=False),
        sa.Column("focus", sa.Boolean(), nullable=False),
        sa.Column(
            "served_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column("discarded", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.ForeignKeyConstraint(
            ["student"], ["students.id"], name=op.f("attempts_student_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("student", "id", name=op.f("attempts_pkey")),
        sa.UniqueConstraint(
            "student", "offered_for", name=op.f("attempts_student_offered_for_key")
        ),
    )
    op.create_table(
        "class_chapters",
        sa.Column("class_id", sa.Text(collation="C"), nullable=False),
        sa.Column("chapter_key", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chapter_key"], ["chapters.key"], name=op.f("class_chapters_chapter_key_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["class_id"],
            ["classes.id"],
            name=op.f("class_chapters_class_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("class_id", "chapter_key", name=op.f("class_chapters_pkey")),
    )
    op.create_table(
        "class_students",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("class_id", sa.Text(collation="C"), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["class_id"],
            ["classes.id"],
            name=op.f("class_students_class_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["student"],
            ["students.id"],
            name=op.f("class_students_student_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("student", "class_id", name=op.f("class_students_pkey")),
    )
    op.create_index(
        op.f("class_students_class_id_idx"), "class_students", ["class_id"], unique=False
    )
    op.create_table(
        "class_teachers",
        sa.Column("teacher", sa.Text(collation="C"), nullable=False),
        sa.Column("class_id", sa.Text(collation="C"), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["class_id"],
            ["classes.id"],
            name=op.f("class_teachers_class_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("teacher", "class_id", name=op.f("class_teachers_pkey")),
    )
    op.create_index(
        op.f("class_teachers_class_id_idx"), "class_teachers", ["class_id"], unique=False
    )
    op.create_table(
        "history_pages",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("records", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["student"],
            ["students.id"],
            name=op.f("history_pages_student_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("student", "page", name=op.f("history_pages_pkey")),
    )
    op.create_table(
        "links",
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("student", sa.Text(collation="C"), nullable=True),
        sa.Column("teacher", sa.Text(collation="C"), nullable=True),
        sa.Column("mode", sa.Text(), nullable=True),
        sa.Column("chapters", sa.ARRAY(sa.Text()), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint("(student IS NULL) <> (teacher IS NULL)", name=op.f("links_one_person")),
        sa.ForeignKeyConstraint(
            ["student"], ["students.id"], name=op.f("links_student_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("hash", name=op.f("links_pkey")),
    )
    op.create_index(op.f("links_expires_at_idx"), "links", ["expires_at"], unique=False)
    op.create_index(op.f("links_student_idx"), "links", ["student"], unique=False)
    op.create_table(
        "site",
        sa.Column("single", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column(
            "catalogue_version", sa.BigInteger(), server_default=sa.text("0"), nullable=False
        ),
        sa.Column("fit_id", sa.Integer(), nullable=True),
        sa.Column("coming_fit_id", sa.Integer(), nullable=True),
        sa.Column("feed_position", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.CheckConstraint("single", name=op.f("site_one_row")),
        sa.ForeignKeyConstraint(
            ["coming_fit_id"], ["fits.id"], name=op.f("site_coming_fit_id_fkey")
        ),
        sa.ForeignKeyConstraint(["fit_id"], ["fits.id"], name=op.f("site_fit_id_fkey")),
        sa.PrimaryKeyConstraint("single", name=op.f("site_pkey")),
    )
    op.create_table(
        "topics",
        sa.Column("key", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("chapter_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("requires", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("retired", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.ForeignKeyConstraint(
            ["chapter_key"], ["chapters.key"], name=op.f("topics_chapter_key_fkey")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("topics_pkey")),
        sa.UniqueConstraint("chapter_key", "id", name=op.f("topics_chapter_key_id_key")),
    )
    op.create_table(
        "validations",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("topic_key", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.SmallInteger(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("answer_id", sa.Text(collation="C"), nullable=True),
        sa.Column("threshold", sa.Double(), nullable=False),
        sa.Column("fit_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["student"], ["students.id"], name=op.f("validations_student_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "student", "topic_key", "difficulty", name=op.f("validations_pkey")
        ),
    )
    op.create_table(
        "corrections",
        sa.Column("student", sa.Text(collation="C"), nullable=False),
        sa.Column("answer_id", sa.Text(collation="C"), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("exercise_version", sa.Integer(), nullable=True),
        sa.Column(
            "at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column("feed_position", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["student", "answer_id"],
            ["answers.student", "answers.id"],
            name=op.f("corrections_student_answer_id_fkey"),
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["student"], ["students.id"], name=op.f("corrections_student_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("student", "answer_id", "number", name=op.f("corrections_pkey")),
    )
    op.create_index(
        op.f("corrections_feed_position_idx"), "corrections", ["feed_position"], unique=False
    )
    op.create_table(
        "exercises",
        sa.Column("key", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("chapter_key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("topic_key", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.SmallInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("retired", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.ForeignKeyConstraint(
            ["chapter_key"], ["chapters.key"], name=op.f("exercises_chapter_key_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["topic_key"], ["topics.key"], name=op.f("exercises_topic_key_fkey")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("exercises_pkey")),
        sa.UniqueConstraint("chapter_key", "id", name=op.f("exercises_chapter_key_id_key")),
    )
    op.create_table(
        "sessions",
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("link_hash", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_hash"], ["links.hash"], name=op.f("sessions_link_hash_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("hash", name=op.f("sessions_pkey")),
    )
    op.create_index(op.f("sessions_link_hash_idx"), "sessions", ["link_hash"], unique=False)
    op.create_table(
        "exercise_versions",
        sa.Column("exercise_key", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("source", sa.JSON(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.ForeignKeyConstraint(
            ["exercise_key"], ["exercises.key"], name=op.f("exercise_versions_exercise_key_fkey")
        ),
        sa.PrimaryKeyConstraint("exercise_key", "version", name=op.f("exercise_versions_pkey")),
    )
    op.execute("INSERT INTO site DEFAULT VALUES")
    # Every answer rewrites the student's row: leave room in its page, and keep the posterior in it.
    op.execute("ALTER TABLE students SET (fillfactor = 50, toast_tuple_target = 4000)")
