"""The words that the toy corpus strings into sentences."""

WORDS = {
    "en": """water mother garden morning window little yellow river father winter bread table letter market
    forest answer brother summer doctor paper the and with from that this very after never often under
    house road child night light stone bird horse apple chair door fish milk hand heart year world city
    walk bring think watch carry laugh dance write sleep open follow remember travel listen ask start
    cold warm dark fast small heavy quiet green happy strong early clever tomorrow together because
    mountain kitchen village station teacher island bottle castle daughter question weather picture
    butter corner flower grass path north four car better rather half job hot shop boat coat home""",
    "de": """Wasser Mutter Garten Morgen Fenster klein gelb Fluss Vater Winter Brot Tisch Brief Markt Wald
    Antwort Bruder Sommer Arzt Papier der und mit von dass diese sehr nach niemals oft unter Haus Straße
    Kind Nacht Licht Stein Vogel Pferd Apfel Stuhl Tür Fisch Milch Hand Herz Jahr Welt Stadt gehen bringen
    denken schauen tragen lachen tanzen schreiben schlafen öffnen folgen erinnern reisen hören fragen
    beginnen kalt warm dunkel schnell leicht schwer ruhig grün glücklich stark früh klug heute zusammen
    weil Berg Küche Dorf Bahnhof Lehrer Insel Flasche Schloss Tochter Frage Wetter Bild Ecke Blume""",
    "nl": """water moeder tuin ochtend raam klein geel rivier vader winter brood tafel brief markt bos
    antwoord broer zomer dokter papier het een met van dat deze heel na nooit vaak onder huis straat kind
    nacht licht steen vogel paard appel stoel deur vis melk hand hart jaar wereld stad lopen brengen
    denken kijken dragen lachen dansen schrijven slapen openen volgen herinneren reizen luisteren vragen
    beginnen koud warm donker snel zwaar rustig groen gelukkig sterk vroeg slim morgen samen omdat berg
    keuken dorp station leraar eiland fles kasteel dochter vraag weer schilderij boter hoek bloem""",
    "es": """agua madre jardín mañana ventana pequeño amarillo río padre invierno pan mesa carta mercado
    bosque respuesta hermano verano médico papel el y con desde que este muy después nunca siempre bajo
    casa camino niño noche luz piedra pájaro caballo manzana silla puerta pescado leche mano corazón año
    mundo ciudad andar traer pensar mirar llevar reír bailar escribir dormir abrir seguir recordar viajar
    escuchar preguntar empezar frío caliente oscuro rápido pesado tranquilo verde feliz fuerte temprano
    listo juntos porque montaña cocina pueblo estación maestro isla botella castillo hija tiempo flor""",
    "it": """acqua madre giardino mattina finestra piccolo giallo fiume padre inverno pane tavolo lettera
    mercato bosco risposta fratello estate medico carta il e con da che questo molto dopo mai spesso sotto
    casa strada bambino notte luce pietra uccello cavallo mela sedia porta pesce latte mano cuore anno
    mondo città andare portare pensare guardare ridere ballare scrivere dormire aprire seguire ricordare
    viaggiare ascoltare chiedere cominciare freddo caldo scuro veloce pesante tranquillo verde felice
    forte presto domani insieme perché montagna cucina paese stazione maestro isola bottiglia figlia""",
    "pt": """água mãe jardim manhã janela pequeno amarelo rio pai inverno pão mesa carta mercado floresta
    resposta irmão verão médico papel o e com desde que este muito depois nunca sempre casa caminho criança
    noite luz pedra pássaro cavalo maçã cadeira porta peixe leite mão coração ano mundo cidade andar trazer
    pensar olhar levar rir dançar escrever dormir abrir seguir lembrar viajar ouvir perguntar começar frio
    quente escuro rápido pesado verde feliz forte cedo juntos porque montanha cozinha aldeia ilha filha""",
    "cs": """voda matka zahrada ráno okno malý žlutý řeka otec zima chléb stůl dopis trh les odpověď bratr
    léto lékař papír a pro od že tento velmi potom nikdy často pod dům cesta dítě noc světlo kámen pták kůň
    jablko židle dveře ryba mléko ruka srdce rok svět město chodit nosit myslet dívat tančit psát spát
    otevřít pamatovat cestovat poslouchat začít studený teplý tmavý rychlý těžký tichý zelený šťastný silný
    brzy chytrý zítra spolu protože hora kuchyně vesnice nádraží učitel ostrov láhev hrad dcera otázka
    počasí obraz máslo roh květina tráva auto guma fialový houba louka guláš farma""",
    "fr": """eau mère jardin matin fenêtre petit jaune rivière père hiver pain table lettre marché forêt
    réponse frère été médecin papier le et avec depuis que cette très après jamais souvent sous maison
    route enfant nuit lumière pierre oiseau cheval pomme chaise porte poisson lait main cœur année monde
    ville marcher apporter penser regarder rire danser écrire dormir ouvrir suivre voyager écouter demander
    commencer froid chaud sombre rapide lourd tranquille vert heureux fort tôt demain ensemble parce
    montagne cuisine village gare maître île bouteille château fille question temps beurre coin fleur""",
}
