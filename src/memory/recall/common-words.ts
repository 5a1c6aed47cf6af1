// The words that any software project uses, commonest first. They are ranked by the share of 280 Debian packages'
// changelogs and 83 npm packages' READMEs that have them, down to about 5%.
import { names } from "../../core/text.ts";
import { termOf } from "./search-terms.ts";

const NUMBER_RANK = 100;
let ranks: Map<string, number> | undefined;

/** A term's place among the common words, from 0. Undefined if it is not common. */
export function commonRankOf(term: string): number | undefined {
  ranks ??= new Map(names(WORDS).map((word, rank) => [termOf(word), rank]));
  return /^\d+$/.test(term) ? NUMBER_RANK : ranks.get(term);
}

const WORDS = `the to for in and use is of with on from it that this as by be are an if or not version https can all
  when code file support function documentation install no build set org options new name default require
  make will also more need including changes error add which source return package value only get so type
  have api other test work some string do remove called run but has at check library instead provide
  github script create update you see module read generated case like into now example any data user than
  fixed list number should handling usage argument license release passed implementation without allows
  dependencies output added was node time configuration based may note out same non path line js log
  before size current they process replace issue first following open we const format these don avoid html
  there after compatibility end result start available standard import variables up been bug where mode io
  write them parse warning system object compile does configure message missing contains directory
  reference existing improve true copy parameter environment defined git null specified report just false
  enabled links fails information method www re your even ci window match local entries order sh both
  found performance then always close would input header free about status takes command action main since
  help additional way disabled features style two different specific possible img array ignored each
  utility accepts request comments empty initialization level javascript key cause here flag buffer memory
  project limitation correct such full dev bits while custom details move single tools built content
  better want given long via convert separate find export how multiple properties detect operation access
  against target complete text problem patch copyright common info because global try per length must
  readme original page max badge console id modify extension deprecated minor net commit under branch what
  binary date part author drop expected still previous internal longer point behavior between zero server
  etc declare many too static old last valid bytes index prefix url rename section debugging extra
  character were could rather md thus platform ensure otherwise print automatically second conditions
  above linux var merge tree well over back look apply show application development off downloads already
  block their place stream security undefined keep space control maintainers workflow skip most sign
  program interface event json int failure resolve map class encoded tag invalid switch introduced another
  compare prevent related sure clean load share right state small within overflow consistent doesn
  changelog distribute recommended save bash next mark os directly express breaking own select simple core
  older extended definitions init de range thanks actually correctly large every manually my address
  structure means very execution either explicitly except master allocation txt upgrade bump various
  repository parser integer through description let around syntax inside delete later sync present please
  pointer field callback those query whether rules group throw stop due attributes connect symbol our
  quotes loop produce safe app reduce port made store browsers color strict pull min word special override
  below count shell align exit top client never whitespace several runtime major less done auto am form
  boolean again blob leaks unusable filename table duplicate search cleanup once notice location during
  cannot latest leading web similar comparison pattern force restore dist alternative image reset trailing
  contribute indices spec appropriate raw clear simplify give statement terminal context optimize received
  sep prefer root fs much assume properly token wrapped normalized written consider exposed conversion put
  double items continue permission purposes split external basic ts least position direct foo world treat
  async determine benchmarks final algorithm setup native adjust unless emits remain reasons newer bound
  further itself relative host however readable send offsets fast deal caching know regress suggest
  minimum pre architecture combined stack language might few sequence constant effect instance nested
  display speed char incorrect width edit explicit cross broken crashes short wrong trigger faster unknown
  public identifier filter thing decoded management described wait handler thread bindings migration big
  multi hello stripped opts identical active vs descriptors yet element alt potentially insert dms helper
  collection software simply br easier attempt posix modern timeout iterate computer increased calculate
  assert constructor transform socket dynamic bad covers restriction wrapper years equivalent finished
  extract signal affects label turns equal go python response wiki href database future archive supplied
  consume associated backwards resources sorted append post escape across left known previously
  recursively good corresponding sample exclude translated respect pipe review travis step sub lt
  unnecessary preserved guide macos logic prototype bin high verify side tarball particular cast str
  relying minimal co await occurs assign fallback necessary proper experimental unix template params
  maximum partial past unit leave flat register diff compression hook something cli utf fit logo begin
  invoked alias symlink instructions appear integration else clang portability void isn designed none
  stats coverage medium members depth down fully suite service publish production nothing regular bundle
  until people represents private terms synchronous real increments newlines exact entire chunk imply head
  why ops parent regex history upload certain suppressed listen become segment scope components float join
  interact conflict bar gzipped enough maintenance promise protocol able forward total constructing
  confusion view pairs stdout plugin track plain unstable pos rewrite prepared push literal reject kind
  protect underlying ca did inline ex ll usually power policies didn indentation negative whole low tar
  tries easily everything summary discussion fall behaviour really machine obtaining refactors best
  earlier random center fill me numeric caller had expand fetch legacy column scan community framework
  capabilities auth larger mentioned ms guarantee immediately subject edge flush timestamp serialized
  independent trace catch says stdin guard stable title happens incompatible eliminating exactly intended
  css advanced convenience think comes verbose interpreted worker pick abort tab visibility quick granted
  who easy body prior fork aliases semantics period reused omitted therefore password got care hard
  namespace device recognized individual backend box tell lower reverse solution repeat shown typical
  smaller three questions rc seems fd reflected invocation clone editor team sent echo builtin standalone
  obj precise outside incorrectly pretty destroy metadata blank ref official lots third precedence
  attached creation virtual transitive trimmed stringify def lookup uninitialized amount anything probably
  child newly behaves slow folder slice ever render though guess anyway plus together asynchronously
  permit reached vendor overwrite session overhead won network suffix gen arch raise printf spellings
  ready solve assembling gh practice absolute accordingly comma resolution redirects grammar filesystem
  bracket hiding person magic remote ssl factor representation arbitrary twice tls libc stderr std cmake
  prompt slightly portions contributors engine unsupported unique uri variant yes tmp interval pure
  encounters tweak proxy glob hands es storage scale contractions discovered guidelines hint truncate
  inspect taken rows greater garbage approach disallows trusted discard enum infinite slower square ve
  statistics choose proposal often boundary hostname ask slash height far significant embedded scheme race
  alpha substitution apt mask quite fuzzing lab substantial learn online unlikely age hidden hold counter
  domain se dead hacks blog composed huge maybe media agent postgres goes human draft critical understand
  successfully tr relevant musl timer analyzed mix math keywords automated anymore enhance shall deep
  retained pipeline efficient prepended semver localhost especially hex along behind red span upon stuff
  malformed layer rebuild situations regarded ascii according mostly parallel reproduce signature
  mismatches inconsistent kept regardless manipulate his wildcards`;
