package servers_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
)

func redisLine(id, address, flags, slots string) string {
	return fmt.Sprintf("%s %s %s - 0 0 1 connected %s\n", strings.Repeat(id, 40), address, flags, slots)
}

var wholeCluster = redisLine("a", "h:1", "master", "0-16383")

const ringTop = "Datacenter: dc1\n====\nAddress Rack Status State Load Owns Token\n     7\n"

// readable maps a file to its scheme and servers.
var readable = map[string]string{
	"```\nserver,weight\na,2E+00\n```":                                                     " a=2",
	"a\n# spare\nb 2\nc = 3\nd\tweight=4":                                                  " a=1 b=2 c=3 d=4",
	"a, b, c=2":                                                                            " a=1 b=1 c=2",
	"Our caches\n\n\"Weight\";Host;Port\n2,0;a;11211\n;;\n":                                " a:11211=2",
	"node1\nnode\nserver":                                                                  " node1=1 node=1 server=1",
	"- a:1:2 one\n- '::1:11211:3'\n- /run/m.sock:1":                                        "twemproxy one=2 ::1:11211=3 /run/m.sock=1",
	"p:\n  servers:\n   - a:1:2\n  hash: md5\n  listen: x:1":                               "ketama a:1=2",
	"server a:80 weight=2; server b down; # server c;":                                     "nginx a:80=2 b=1(down)",
	"http { upstream u {\nhash ${a}b consistent;\nserver\n a;\n}\nserver { listen 80; } }": "nginx a=1",
	"$ redis-cli cluster nodes\n" + redisLine("b", "::1:7001@17001,host,a=b", "master,fail", "100-16383") +
		redisLine("a", ":7000@17000", "myself,master", "0-98 99 [99->-x]") + redisLine("c", ":0@0", "slave,noaddr", "") +
		redisLine("d", "e:1", "master", "") + "vars currentEpoch 1": "redis " + strings.Repeat("a", 40) + "=1[{0 98} {99 99}] ::1:7001=1[{100 16383}]",
	ringTop + "a  aws-us-east-1aUp Normal 1.5 GiB 50,00% -3\nb r2 Down Normal ? ? 7\n\n  Warning: x\n  more": "cassandra a=1aws-us-east-1a[-3] b=1r2[7]",
	"Cache servers\na\nb":                                                   " a=1 b=1",
	"Servers:\n- a\n- b 100000":                                             " a=1 b=100000",
	"[memcached]\n10.0.0.1\n10.0.0.2":                                       " 10.0.0.1=1 10.0.0.2=1",
	"primary=1\nnode1\nnode2":                                               " primary=1 node1=1 node2=1",
	"Server name\nprimary\nnode1\nnode2":                                    " primary=1 node1=1 node2=1",
	"Cache servers\nserver  weight\na  2":                                   " a=2",
	"Inventory\nExported,2026-03-01\n#,host,weight,RAM\n1,a,2,64\n2,b,1,32": " a=2 b=1",
	"id,host,zone\n1,a,eu\n2,b,us":                                          " a=1 b=1",
	"\thost\tweight\n0\ta\t2":                                               " a=2",
	"| host | weight |\n| --- | --- |\n| a | 2 |":                           " a=2",
	"zone server weight\neu a 2":                                            " a=2",
	"server,weight,notes\na,2,\"rack #4\"\nb,1,\"x\ny\"":                    " a=2 b=1",
	"machine,weight,status\na,2,up\nb,1,UP":                                 " a=2 b=1",
	"upstream u { hash $k consistent; server a; health_check; dynamic_resolve fail_timeout=30s; }": "nginx a=1",
	"node,status,token\na,Up,1\nb,Down,2": "cassandra a=1[1] b=1[2]",
	// YAML as people write it.
	"Our pools\n---\n\"redis\" : # main\n\tlisten:\n\t  x:1\n\thash: >-\n\t  md5\n\tservers:\n\t-   \"a:1:100000\"\n\t-\n\t  b:1:1 two": "ketama a:1=100000 two=1",
	"$ cat f\np: {listen: 'x:1', hash_tag: {}, servers: ['a:1:1', b:1:2]}\n$":                                                           "twemproxy a:1=1 b:1=2",
	"servers:\na:1:1\nb:1:2": "twemproxy a:1=1 b:1=2",
	// Quotes, escapes and Lua hide what looks like a block.
	"http { log_format a '{ \\' # \n upstream x { }';\ninit_by_lua_block { t = {'}'} -- it's }\n s = [[ upstream y { ]] }\n" +
		"map $a $b { server x; upstream y; }\nupstream 'u' { least_conn; hash a#b consistent; zone z 1m; server a weight=020000; } }": "nginx a=20000",
	"[root@h ~]# nodetool ring\nNote: a title\n" + ringTop + "a r Up Normal ? ? 7\n$": "cassandra a=1r[7]",
	"node,token\na,-3\nb,0\na,5":    "cassandra a=1[-3 5] b=1[0]",
	"-9223372036854775808 a\n0 b\n": "cassandra a=1[-9223372036854775808] b=1[0]",
}

func TestEachSystemsFileGivesItsServers(t *testing.T) {
	for text, want := range readable {
		file, err := servers.Read(t.Context(), input.String("f", text), "")
		got := file.Scheme
		for _, s := range file.Servers {
			got += fmt.Sprintf(" %s=%d%s%v%v%s", s.Name, s.Weight, s.Rack, s.Slots, s.Tokens, map[bool]string{true: "(down)"}[s.Down])
		}
		if got = strings.ReplaceAll(got, "[]", ""); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestWhatWouldMisplaceKeysIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"upstream u { server a; }":                                                   "goes round robin",
		"upstream u { hash $k consistent; least_conn; server a; }":                   `"least_conn" does not place`,
		"upstream u { hash $k consistent; fair; server a; }":                         `"fair" is a directive that dsx does not know`,
		"upstream u { hash $k consistent; server a; balancer_by_lua_block { f() } }": `"balancer_by_lua_block" is a directive`,
		"upstream u { server a down; server b backup; hash $k consistent; }":         "every server",
		"server b;\nupstream u { hash $k consistent; server a; }":                    `f:1: server "b" is outside`,
		"upstream u { hash $k consistent; server a; }\nserver b:80;":                 `f:2: server "b:80" is outside`,
		"upstream u {server a;} upstream u {}":                                       "pick one",
		"http { include conf.d/*.conf; }":                                            "nginx -T",
		"upstream u {\nhash '$k consistent; }":                                       "f:2: a quote",
		"p:\n listen: a:1\n distributon: modula\n servers: [a:1:1]":                  `f:3: "distributon" is not a setting`,
		"hash: md5\np:\n listen: a:1\n servers: [a:1:1]":                             `f:1: "hash" is outside any pool`,
		"p:\n listen: a:1\n timeout:\n  hash: md5\n servers: [a:1:1]":                "takes one value",
		"listen: a:1\nhash: md5\nhash: md5":                                          "line 2 too",
		"- b:1:1\np:\n listen: a:1\n servers: [a:1:1]":                               "not valid YAML",
		"- a:1:1\n- a:1:2":  "listed twice",
		"- b 1 x\n- a:1:1":  "f:1:",
		"> b:1:1\n- a:1:1":  "f:1:",
		"/run/a.sock:11211": "ambiguous",
		redisLine("b", "h:2@3", "slave", "")[1:] + wholeCluster:             "f:1:",
		redisLine("b", "h:2", "slave", "")[38:] + wholeCluster:              "f:1:",
		wholeCluster + "h:1> " + redisLine("b", "h:2", "slave", ""):         "f:2:",
		wholeCluster + redisLine("a", "h:1", "master", ""):                  "line 1 too",
		"Datacenter: d\na r Up Norml ? 5% 3\nb r Up Normal ? ? 7":           "f:2:",
		"10.0.0.1 r Up\nb r Up Normal ? ? 7":                                "f:1:",
		"Address Rack Token\nhost r U\nb r Up Normal ? ? 7":                 "f:2:",
		ringTop + "3\nb r Up Normal ? ? 7":                                  "f:5:",
		ringTop + "50% 3\nb r Up Normal ? ? 7":                              "f:5:",
		ringTop + "r Up Normal ? ? 7":                                       "f:5:",
		ringTop + "a r Up Normal ? ? 3 b r Up Normal ? ? 7":                 "f:5:",
		ringTop + "b r Up Normal ? ? 7\nNote: x\n10.0.0.1 r Up Norml ? ? 3": "f:7:",
		"Production\n10.0.0.1":                                              `f:1: "Production" could be a title or a server`,
		"caches\ncache-1\ncache-2":                                          "write caches=1",
		"prod-eu-1\na:1\nb:1":                                               "could be a title",
		"Cluster 1\na 1\nb 2":                                               "could be a title",
		"a:1\nStaging\nb:1":                                                 "f:2:",
		"[a]\nx\n[b]\ny":                                                    "f:3:",
		"backend\nfrontend":                                                 "could be a title",
		"a,2\nserver,weight\nb,1":                                           `f:1: "a,2" could be a server`,
		"cache-9\nserver,weight\nb,1":                                       "could be a server",
		"10.0.0.9 2\nserver,weight\nb,1":                                    "could be a server",
		"a, eu\nserver, zone\nb, us":                                        "could be a server",
		"Alpha\nserver,weight\nBeta,1":                                      "could be a server",
		"server,capacity\na,1\nb,2":                                         `"capacity" could be the weight`,
		"server gewicht\na 1\nb 2":                                          `"gewicht" could be the weight`,
		"server,,zone\na,2,eu":                                              "could be the weight",
		"server,RAM\na,64 GB":                                               "could be the weight",
		"server,weight,new weight\na,1,2":                                   "could both be the weight",
		"host,weight,tcp port\na,1,80":                                      "could be the port",
		"host,port\na:1,2":                                                  "gives another",
		"server,state\na,up\nb,down":                                        "f:3:",
		"server,enabled\na,yes\nb,no":                                       "not on the ring",
		"pool,server\nx,a\ny,b":                                             "not on the ring",
		"server,weight\na,1\ntotal,5":                                       "could be a sum",
		"a 1\nb 2\nSum 3":                                                   "could be a sum",
		"host,status\na,up\nb,dead":                                         "f:3:",
		"cluster,node,token\nx,a,1\ny,b,2":                                  "not on the ring",
		"host,role\na,master\nb,replica":                                    "f:3:",
		"host,healthy\na,true\nb,false":                                     "f:3:",
		`["a:1","b:1"]`:                                                     "not a server's name",
		"[\n\"a:1\",\n\"b:1\"\n]":                                           "not a server's name",
		"a:1\nb:1\n...":                                                     "not a server's name",
		"# host,port\na,81":                                                 "ports would be read as weights",
		"a 80\nb 80":                                                        "ambiguous",
		"# none":                                                            "no servers",
		"a\nb\na":                                                           `f:3: "a" is listed twice`,
		"a 0":                                                               "not a weight",
		"a,1\nb,x":                                                          "f:2:",
		"10.0.0.1 6379":                                                     "ambiguous",
		"name,ip\na,b":                                                      "could mean the same",
		"listen: a:1\nhash: murmur":                                         `hash "murmur"`,
		"listen: a:1\ndistribution: modula":                                 `distribution "modula"`,
		"a:\n listen: a:1\nb:\n listen: a:2":                                `2 pools: "a", "b" (pick one with --pool`,
		"- a:1:1\n- b:1":                                                    "f:2:",
		"hash $k consistent; server a backup;":                              "rejects after hash",
		"server a down;":                                                    "every server",
		"server a weight=2\nserver b;":                                      "semicolon",
		"upstream u { hash $x; server a; }":                                 "not place keys on a ring",
		"upstream u { include x; }":                                         "another file",
		"upstream u { server a;":                                            "cut short",
		"upstream u {server a;} upstream v {}":                              `2 upstreams: "u", "v" (pick one with --pool`,
		redisLine("a", "h:1", "master", "0-9") + redisLine("b", "h:2", "master", "9-16383"): "line 1 claims slot 9",
		redisLine("a", "h:1", "master", "0-9"):                                              "no master holds slots 10-16383",
		redisLine("a", "h:1", "master", "0-16384"):                                          "not a slot",
		ringTop + "a r Up Joining ? ? 7":                                                    "changing hands",
		ringTop + "a r Up Normal ? ? 6":                                                     "cut short",
		ringTop + "Datacenter: dc2":                                                         "second data centre",
		"Datacenter: d\nStatus=Up/Down":                                                     "nodetool status",
		"token,node,dc\n1,a,x\n2,b,y":                                                       "second data centre",
		"token,node\n1,a\n1,b":                                                              "line 2 too",
		"token,node\n-9.06342E+18,a":                                                        "lost digits",
		"85070591730234615865843651857942052864 a":                                          "RandomPartitioner",
	} {
		if _, err := servers.Read(t.Context(), input.String("f", text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}

func TestPoolPicksOneOfSeveral(t *testing.T) {
	const (
		pools = "a:\n listen: x:1\n hash: murmur\n servers: [a:1:1]\nb:\n listen: x:2\n servers: [b:1:1]\n"
		conf  = "http { upstream a { server a; } upstream b { hash $k consistent; server b; } upstream c { include x; } }\n" +
			"stream { upstream a { hash $k consistent; server s; } }"
	)
	for _, c := range []struct{ text, pool, want string }{
		{pools, "b", "b: b:1"},
		{pools, "a", `hash "murmur"`},
		{pools, "c", `--pool "c" is not one of its pools ("a", "b")`},
		{conf, "B", "b: b"},
		{conf, "a", `two upstreams are named "a"`},
		{conf, "", `4 upstreams: "a", "b", "c", "a"`},
	} {
		file, err := servers.Read(t.Context(), input.String("f", c.text), c.pool)
		got := fmt.Sprint(err)
		if err == nil && len(file.Servers) == 1 {
			got = file.Pool + ": " + file.Servers[0].Name
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("--pool %q of %q: got %s, want %s", c.pool, c.text, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range readable {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := servers.Read(t.Context(), input.String("f", text), "")
		if err != nil {
			return
		}
		seen := map[string]bool{"": true}
		for _, server := range file.Servers {
			if seen[server.Name] && file.Scheme != "nginx" || server.Weight < 1 {
				t.Errorf("accepted %+v", server)
			}
			seen[server.Name] = true
		}
	})
}
