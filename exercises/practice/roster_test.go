package practice

import (
	"strings"
	"testing"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

func TestARosterIsReadAsInstructorsSaveIt(t *testing.T) {
	const both = "Ana Silva|Bo Li"
	for _, c := range []struct {
		file, column string
		separator    input.Separator
		want         string
	}{
		{file: "Ana Silva\nBo Li\n", want: both},
		{file: "\ufeff# class of 2027\r\n Ana  Silva \r\n\r\nBo Li", want: both},
		{file: "1. Ana Silva\n2. Bo Li\n", want: both},
		{file: "# Distributed Systems\n\nStudent name\nAna Silva\nBo Li\n", want: both},
		{file: "Ana Silva,,\nBo Li,,\n", want: both},
		{file: "1042\n1043\n", want: "1042|1043"},
		{file: "Name\nSilva, Ana\nLi, Bo\n", want: "Silva, Ana|Li, Bo"},
		{file: "\"Silva, Ana\"\n\"Li, Bo\"\n", want: "Silva, Ana|Li, Bo"},
		{file: "Silva, Ana\nLi, Bo\n", separator: input.NoSeparator, want: "Silva, Ana|Li, Bo"},
		{file: "id,name,email\n1,Ana Silva,a@x\n2,Bo Li,b@x\n", want: both},
		{file: "Students\nid,name\n1,Ana Silva\n2,Bo Li\n", want: both},
		{file: "#Class list;;\nID;Full Name;Group\n1;Ana Silva;a\n2;Bo Li;b\n", want: both},
		{file: "Surname\tFirst name\nSilva\tAna\nLi\tBo\n", want: both},
		{file: "| name | id |\n| --- | --- |\n| Ana Silva | 1 |\n| Bo Li | 2 |\n", want: both},
		{file: "Student,ID,Quiz\n    Points Possible,,10\n\"Silva, Ana\",1,\n\"Li, Bo\",2,\n", want: "Silva, Ana|Li, Bo"},
		{file: "Nr,Teilnehmer\n1,Ana Silva\n2,Bo Li\n", column: "teilnehmer", want: both},
		{file: "Ana Silva,Student\nBo Li,Student\n", column: "1", want: both},
		{file: "1,Ana,Silva\n2,Bo,Li\n", column: "2,3", want: both},
		{file: "name,id\nBo Li,1\nBo Li,2\n", column: "name, id", want: "Bo Li 1|Bo Li 2"},
		{file: "\"Last, First\",id\n\"Li, Bo\",1\n", column: "Last, First", want: "Li, Bo"},
		{file: "Ana,Student\nBob,TA\nCy,Auditor\n", column: "1", want: "Ana|Bob|Cy"},
		{file: "Student,Mark\nAna Silva,7\nBo Li,8\n", column: "student", want: both},
		{file: "Student 1\nStudent 2\n", want: "Student 1|Student 2"},
		{file: "Name\nAna\n\nName\nBob\nCy\n", want: "Ana|Bob|Cy"},
		{file: "Ana\n\nBob\n\nCy\n", want: "Ana|Bob|Cy"},
		{file: "\"Ana Class\"\n\nBob\nCy\n", want: "Ana Class|Bob|Cy"},
		{file: "\"Ana 2\"\nAna\nBob\n", want: "Ana 2|Ana|Bob"},
		{file: "Student,ID\n\"Li, Bo\",2\n\"Student, Test\",3\n", want: "Li, Bo"},

		{file: "Ana Souza\nBob Li\nName\nCy Wu\nDi Xu\n", want: `roster:1: "Ana Souza" is above the header "Name" on line 3`},
		{file: "Ana\nid,name\n1,Bob\n", want: `roster:1: "Ana" is above the header`},
		{file: "Section A\nName\nAna\nBob\n\nSection B\nName\nCy\nDi\n", want: `roster:1: "Section A" is above the header`},
		{file: "Name\nAna\nBob\nSection B\nCy\n", want: `roster:4: "Section B" may be a title`},
		{file: "Name\nAna\nBob\n\nTuesday\nName\nCy\nDi\n", want: `roster:5: "Tuesday" may be a title`},
		{file: "CS 425 Fall 2026\n\nAna\nBob\n", want: `roster:1: "CS 425 Fall 2026" may be a title`},
		{file: "CS 425\n1. Ana\n2. Bob\n", want: `roster:1: "CS 425" may be a title`},
		{file: "Ana,Student\nBob,TA\nCy,Auditor\n", want: `roster:1: it is unclear which`},
		{file: "Ana,ID\nBob,WA\n", column: "1", want: `roster:1: "Ana,ID" may be a header or a student`},
		{file: "Team,Student\nred,Ana\n", column: "2", want: `roster:1: "Student" is a heading`},
		{file: "name,id\nAna,1\nid,name\n2,Bob\n", want: `roster:3: "id" is a heading`},
		{file: "Name       ID\nAna Souza  1\nBob Li     2\n", want: `roster:1: "Name       ID" has columns aligned with spaces`},
		{file: "Name,ID\nAna,1\nBob,2\n\nTotal students: 2,\n", want: `roster:5: "Total students: 2" may label a sum`},
		{file: "\n", want: "has no names"},
		{file: "name\n", want: "has no names"},
		{file: "Bo Li\nAna\nbo  li\n", want: `roster:3: "bo li" is also on line 1`},
		{file: "Silva, Ana\nLi, Bo\n", want: "--separator none"},
		{file: "name,student\nAna,1\n", want: "it is unclear which"},
		{file: "id,name\n1,Ana\n", column: "login", want: `--column "login" does not name one column`},
		{file: "id,name\n1,Ana\n", column: "3", want: `--column "3" does not name one column`},
		{file: "Nr,Teilnehmer\n1,Ana\n", column: "2", want: "may be a header"},
		{file: "id,name\n1,Ana\n2,\n", want: `roster:3: "2," has no name`},
		{file: "id,name\n1,Silva, Ana\n", want: "more cells than the header"},
		{file: "name,mark\nAna,7\nTotal,7\n", want: "may label a sum"},
		{file: "O'Neill\nO’Neill\n", want: "is also on line 1"},
		{file: "Jos\xe9\n", want: "save the file as UTF-8"},
		{file: strings.Repeat("a", maxNameLength+1), want: "limit of 200 characters"},
		{file: strings.Join(spelled(report.Indices(MaxStudents+1)), "\n"), want: "limit of 2,000 students"},
	} {
		students, _, err := Roster{File: input.String("roster", c.file), Column: c.column, Separator: c.separator}.read(t.Context())
		if err == nil && strings.Join(students, "|") != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %q and %v, want %s", c.file, students, err, c.want)
		}
	}
}

func TestTheReportSaysThatAFirstLineGotASheet(t *testing.T) {
	_, reading, err := Roster{File: input.String("roster", "Distributed Systems\nAna\nBob\n")}.read(t.Context())
	if err != nil || !strings.Contains(reading, `3 students, from "Distributed Systems" to "Bob". It has no header, so its first line counts as a student`) {
		t.Errorf("got %q and %v", reading, err)
	}
}

func TestTheReportCountsTheCommentsOfARoster(t *testing.T) {
	_, reading, err := Roster{File: input.String("roster", "#1 Ana\nBob\n")}.read(t.Context())
	if err != nil || !strings.Contains(reading, `1 comment line, starting with "#1 Ana"`) {
		t.Errorf("got %q and %v", reading, err)
	}
}
